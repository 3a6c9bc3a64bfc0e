/*-------------------------------------------------------------------------
 *
 * native_function.c
 *	  Which built-in functions take text without consulting its collation.
 *
 * The catalog does not say, so they are listed here. They can be sent to a
 * PostgreSQL source whatever its collations are. Under a deterministic
 * collation, equality and the search for a substring look only at the bytes.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "deparse/expr/translator.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

/*
 * Each name has a space before and after it, and stands for all functions of
 * that name.  Those that have a FunctionFamily need not be listed.
 */
static const char *const bytewise_functions =
	" ascii bit_length bpchar btrim char char_length character_length decode"
	" encode left length lpad ltrim md5 name octet_length overlay position"
	" quote_literal quote_nullable repeat replace reverse right rpad rtrim"
	" split_part starts_with string_to_array strpos substr text translate varchar"
	" hashtext is_normalized normalize parse_ident quote_ident unistr"
	" like_escape similar_to_escape textlike textnlike bpcharlike bpcharnlike"
	" namelike namenlike"
	" text_pattern_lt text_pattern_le text_pattern_ge text_pattern_gt"
	" bpchar_pattern_lt bpchar_pattern_le bpchar_pattern_ge bpchar_pattern_gt"
	" array_append array_cat array_dims array_fill array_length array_lower"
	" array_ndims array_position array_positions array_prepend array_remove"
	" array_replace array_reverse array_upper arraycontained arraycontains"
	" arrayoverlap cardinality trim_array num_nonnulls num_nulls"
	" json_extract_path json_extract_path_text json_object json_object_field"
	" json_object_field_text jsonb_delete jsonb_delete_path jsonb_exists"
	" jsonb_exists_all jsonb_exists_any jsonb_extract_path"
	" jsonb_extract_path_text jsonb_insert jsonb_object jsonb_object_field"
	" jsonb_object_field_text jsonb_set"
	" array_to_tsvector setweight ts_delete date_part date_trunc extract ";

/* These take a regular expression second, and perhaps flags last. */
static const char *const regex_functions =
	" textregexeq textregexne bpcharregexeq bpcharregexne nameregexeq"
	" nameregexne regexp_count regexp_instr regexp_like regexp_match"
	" regexp_replace regexp_split_to_array regexp_substr substring ";

/* These flags change neither what a letter nor what a space is. */
#define PLAIN_FLAGS "cgmnpsw"

/* After a backslash, these stand for themselves. */
#define PLAIN_ESCAPES "\\.*+?|^$()[]{}-/"

/*
 * Tells whether a pattern is free of character classes and embedded options.
 */
static bool
ignores_locale(const char *pattern)
{
	if (strncmp(pattern, "***", strlen("***")) == 0)
		return false;

	for (const char *c = pattern; *c != '\0'; c++)
	{
		if ((c[0] == '[' && c[1] != '\0' && strchr(":=.", c[1]) != NULL) ||
			(c[0] == '(' && c[1] == '?' && c[2] != ':') ||
			(c[0] == '\\' &&
			 (c[1] == '\0' || strchr(PLAIN_ESCAPES, c[1]) == NULL)))
			return false;
	}
	return true;
}

/* Tells whether the pattern and the flags of a call are free of the locale. */
static bool
has_plain_regex(const Call *call, const char *name)
{
	int replacement = strcmp(name, "regexp_replace") == 0 ? 2 : 0;

	foreach_ptr(Expr, arg, call->args)
	{
		int position = foreach_current_index(arg);
		const char *text;

		if (position == 0 || position == replacement ||
			!type_is_collatable(exprType((Node *) arg)))
			continue;
		if (exprType((Node *) arg) != TEXTOID ||
			(text = constant_text(arg)) == NULL ||
			!(position == 1 ? ignores_locale(text)
							: text[strspn(text, PLAIN_FLAGS)] == '\0'))
			return false;
	}
	return true;
}

/* Tells whether a call is known to give one result under any collation. */
bool
ignores_collation(const Call *call)
{
	const char *name = get_func_name(call->function);
	const char *entry = psprintf(" %s ", name);

	return strstr(bytewise_functions, entry) != NULL ||
		   (strstr(regex_functions, entry) != NULL &&
			has_plain_regex(call, name));
}
