/*-------------------------------------------------------------------------
 *
 * translate.c
 *	  Turning pieces of a source's DDL into SQL that we can run here.
 *
 * A source is not trusted to choose what runs in this database. Its SQL is
 * therefore never passed on as it is, but rebuilt token by token. Strings and
 * names are quoted anew, and nothing gets through that could end the clause,
 * name an object outside pg_catalog, or call a volatile function. The caller
 * runs the result with only pg_catalog on the search path.
 *
 * Of any source but PostgreSQL, we take only what certainly means the same
 * here: constants, a few functions in defaults, and plain comparisons.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "command/copy/copy.h"
#include "common/sql_lexer.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"

#define DIGITS "0123456789"

/* These are volatile, but do nothing except return a value. */
#define HARMLESS_FUNCTIONS \
	"clock_timestamp gen_random_uuid random uuidv4 uuidv7"

#define PORTABLE_WORDS "AND BETWEEN FALSE IN IS NOT NULL OR TRUE"
#define PORTABLE_MARKS "(),<>=!-."
#define POSTGRES_MARKS "(),<>=!-.[]:+*/%^~@#&|?"

/* The state of translate_sql. */
typedef struct Translation
{
	const TableMetadata *table;
	bool is_postgres_sql;
	int lexicon;
	StringInfoData out;
	Token previous;
	int depth;
	bool has_text;	   /* a string is compared */
	bool has_ordering; /* something is compared by order */
} Translation;

static int
lexicon_of(const TableMetadata *table)
{
	return syntax_lexicon(table->product.dialect->syntax);
}

static bool
is_string(Token token)
{
	return token.kind == TOKEN_QUOTED && token.start[0] == '\'';
}

static bool
is_number(Token token)
{
	return token.kind == TOKEN_WORD && isdigit((unsigned char) token.start[0]);
}

/* Returns the character that a backslash and this one stand for. */
static char
unescape(char c)
{
	static const char letters[] = "0bnrtZ";
	static const char meanings[] = "\0\b\n\r\t\032";
	const char *found = strchr(letters, c);

	return found != NULL ? meanings[found - letters] : c;
}

/*
 * Returns a word, or what a string or a quoted name holds. Returns NULL if
 * that has a NUL, or is quoted in a way that no catalog prints.
 */
static char *
token_content(Token token, int lexicon)
{
	const char *end = token.start + token.length - 1;
	bool has_escapes = is_string(token) && (lexicon & LEX_BACKSLASH_STRINGS);
	StringInfoData text;

	if (token.kind == TOKEN_WORD)
		return pnstrdup(token.start, token.length);
	if (token.kind != TOKEN_QUOTED || strchr("'\"`[", token.start[0]) == NULL)
		return NULL;

	initStringInfo(&text);
	for (const char *c = token.start + 1; c < end; c++)
	{
		if (has_escapes && *c == '\\')
			appendStringInfoChar(&text, unescape(*++c));
		else
			appendStringInfoChar(&text, *(c += *c == *end));
	}
	return (int) strlen(text.data) == text.len ? text.data : NULL;
}

/* Returns the foreign table's column for a remote column, or NULL. */
const ColumnMetadata *
find_remote_column(const TableMetadata *table, const char *name)
{
	const ColumnMetadata *similar = NULL;

	for (int i = 0; name != NULL && i < table->ncolumns; i++)
	{
		const ColumnMetadata *column = &table->columns[i];

		if (column->local_name == NULL)
			continue;
		if (strcmp(column->name, name) == 0)
			return column;
		if (table->product.dialect->catalog->ignores_column_case &&
			pg_strcasecmp(column->name, name) == 0)
			similar = column;
	}
	return similar;
}

/* Returns true if any built-in function of this name could have an effect. */
static bool
may_have_effects(Token token, char *name)
{
	List *qualified = list_make2(makeString("pg_catalog"), makeString(name));

	if (token_is_one_of(token, HARMLESS_FUNCTIONS))
		return false;
	for (FuncCandidateList candidate = FuncnameGetCandidates(
			 qualified, -1, NIL, false, false, false, true);
		 candidate != NULL; candidate = candidate->next)
	{
		if (func_volatile(candidate->oid) == PROVOLATILE_VOLATILE)
			return true;
	}
	return false;
}

/* Appends a punctuation character, or returns false to refuse it. */
static bool
translate_mark(Translation *state, Token token, Token next)
{
	char mark = token.start[0];

	state->depth += (mark == '(') - (mark == ')');
	if (strchr(state->is_postgres_sql ? POSTGRES_MARKS : PORTABLE_MARKS,
			   mark) == NULL ||
		state->depth < 0 || (mark == ',' && state->depth == 0) ||
		(mark == '.' && !is_number(state->previous)) ||
		(mark == '-' && token_is_mark(next, '-')) ||
		(mark == '/' && token_is_mark(next, '*')))
		return false;

	state->has_ordering |=
		(mark == '<' && !token_is_mark(next, '>')) ||
		(mark == '>' && !token_is_mark(state->previous, '<'));
	appendStringInfoChar(&state->out, mark);
	return true;
}

/* Appends a word or a name of another source's SQL, or returns false. */
static bool
translate_portable_name(Translation *state, Token token, const char *name,
						Token next)
{
	const ColumnMetadata *column = find_remote_column(state->table, name);

	if (is_number(token) || token_is_one_of(token, PORTABLE_WORDS))
	{
		state->has_ordering |= token_is_one_of(token, "BETWEEN");
		appendStringInfoString(&state->out, name);
		return true;
	}
	if (column == NULL || token_is_mark(next, '('))
		return false;

	state->has_text |= !token_is_one_of(next, "IS") &&
					   !(class_of_type(column->local_type) &
						 (CLASSES_NUMBER | CLASSES_DATED | CLASS_BOOL));
	appendStringInfoString(&state->out, quote_identifier(column->local_name));
	return true;
}

/* Appends a word or a name of PostgreSQL's SQL, or returns false. */
static bool
translate_postgres_name(Translation *state, Token token, char *name, Token next)
{
	const ColumnMetadata *column = find_remote_column(state->table, name);
	bool is_word = token.kind == TOKEN_WORD;

	if (token_is_mark(next, '('))
	{
		if (may_have_effects(token,
							 is_word ? asc_tolower(name, strlen(name)) : name))
			return false;
	}
	else if (column != NULL && strcmp(name, column->local_name) != 0 &&
			 !token_is_mark(state->previous, ':'))
	{
		name = column->local_name;
		is_word = false;
	}
	appendStringInfoString(&state->out,
						   is_word ? name : quote_identifier(name));
	return true;
}

static bool
translate_token(Translation *state, Token token)
{
	Token next = token_after(token, state->lexicon);
	char *content = token_content(token, state->lexicon);

	if (token.kind == TOKEN_MARK)
		return translate_mark(state, token, next);
	if (content == NULL || (token.kind == TOKEN_WORD && strchr(content, '$')))
		return false;
	if (is_string(token))
	{
		state->has_text = true;
		appendStringInfoString(&state->out, quote_literal_cstr(content));
		return true;
	}
	return state->is_postgres_sql
			   ? translate_postgres_name(state, token, content, next)
			   : translate_portable_name(state, token, content, next);
}

/*
 * Translates an expression or a clause about a table's columns. Returns NULL
 * if it is not safe, or may mean something else here.
 */
char *
translate_sql(const TableMetadata *table, const char *sql, bool is_postgres_sql)
{
	Translation state = {table, is_postgres_sql, lexicon_of(table)};

	if (sql == NULL)
		return NULL;
	initStringInfo(&state.out);
	state.previous = (Token){TOKEN_END, sql, 0};
	for (Token token = token_at(sql, state.lexicon); token.kind != TOKEN_END;
		 token = token_after(token, state.lexicon))
	{
		/*
		 * Two tokens must never run together into a name that we did not
		 * check.
		 */
		if (state.out.len > 0 &&
			(token.start != state.previous.start + state.previous.length ||
			 (token.kind != TOKEN_MARK && state.previous.kind != TOKEN_MARK)))
			appendStringInfoChar(&state.out, ' ');
		if (!translate_token(&state, token))
			return NULL;
		state.previous = token;
	}

	/* How strings compare depends on the source's collations. */
	if (!is_postgres_sql && state.has_text &&
		(state.has_ordering || !table->product.dialect->copy->compares_bytes))
		return NULL;
	return state.depth == 0 ? state.out.data : NULL;
}

/* Returns the token that closes the parenthesis "open", or the end. */
static Token
closing_parenthesis(Token open, int lexicon)
{
	Token token = open;

	for (int depth = 1; depth > 0 && token.kind != TOKEN_END;)
	{
		token = token_after(token, lexicon);
		depth += token_is_mark(token, '(') - token_is_mark(token, ')');
	}
	return token;
}

/* Returns an expression without any parentheses around the whole of it. */
static char *
strip_parentheses(const char *sql, int lexicon)
{
	char *bare = trim_copy(sql, strlen(sql));

	while (bare[0] == '(')
	{
		Token close = closing_parenthesis(token_at(bare, lexicon), lexicon);

		if (close.kind == TOKEN_END || close.start[1] != '\0')
			break;
		bare = trim_copy(bare + 1, close.start - bare - 1);
	}
	return bare;
}

/*
 * Returns true if nothing but a cast follows. PostgreSQL prints one after each
 * string, to a type that we may not have.
 */
static bool
is_last_but_for_cast(Token token, int lexicon)
{
	Token next = token_after(token, lexicon);

	if (!token_is_mark(next, ':'))
		return next.kind == TOKEN_END;
	next = token_after(token_after(next, lexicon), lexicon);
	while (next.kind != TOKEN_END && !is_string(next) &&
		   (next.kind != TOKEN_MARK || strchr(".[]", next.start[0])))
		next = token_after(next, lexicon);
	return next.kind == TOKEN_END;
}

/*
 * Returns true for an integer in its usual spelling. A source may turn any other
 * bare constant into text in a way of its own.
 */
static bool
is_plain_integer(const char *sql)
{
	return strcmp(sql,
				  psprintf(INT64_FORMAT, (int64) strtoi64(sql, NULL, 10))) == 0;
}

/*
 * Translates a default that is a constant, or returns NULL. The result is an
 * untyped literal, which the column's own input function reads.
 */
static char *
translate_constant(const TableMetadata *table, const ColumnMetadata *column,
				   const char *sql)
{
	int lexicon = lexicon_of(table);
	Token token = token_at(sql, lexicon);
	bool is_bytes = column->local_type == BYTEAOID;
	char prefix = '\0';
	char *value;

	if (pg_strncasecmp(sql, "0x", 2) == 0)
		return is_bytes ? quote_literal_cstr(psprintf("\\x%s", sql + 2)) : NULL;
	if (sql[strspn(sql, DIGITS "+-.eE")] == '\0' ||
		pg_strcasecmp(sql, "true") == 0 || pg_strcasecmp(sql, "false") == 0)
		return is_bytes || (class_of_type(column->local_type) == CLASS_TEXT &&
							!is_plain_integer(sql))
				   ? NULL
				   : quote_literal_cstr(sql);

	/*
	 * A string may follow b, x, or the name of a character set, as in
	 * _utf8mb4.
	 */
	if (token_is_one_of(token, "b x") || sql[0] == '_')
	{
		prefix = (char) pg_ascii_tolower(sql[0]);
		token = token_after(token, lexicon);
	}
	if (!is_string(token) || !is_last_but_for_cast(token, lexicon) ||
		(value = token_content(token, lexicon)) == NULL)
		return NULL;

	if (prefix == 'x')
		return is_bytes ? quote_literal_cstr(psprintf("\\x%s", value)) : NULL;
	if (prefix == 'b' && column->local_type == BITOID)
		return psprintf("lpad(%s, %d, '0')::varbit", quote_literal_cstr(value),
						column->local_typmod);
	if (prefix == 'b' && column->local_type != BOOLOID)
		return NULL;
	if (is_bytes && !table->product.dialect->copy->is_postgres_sql)
		return psprintf("convert_to(%s, 'UTF8')", quote_literal_cstr(value));
	return quote_literal_cstr(value);
}

/* Returns a default as DefaultRule.spelling has it. */
static char *
default_spelling(const char *sql)
{
	StringInfoData spelling;
	char *open;

	initStringInfo(&spelling);
	for (const char *c = sql; *c != '\0'; c++)
	{
		if (!isspace((unsigned char) *c))
			appendStringInfoChar(&spelling, (char) pg_ascii_tolower(*c));
	}
	open = strchr(spelling.data, '(');
	if (open != NULL && strcmp(open + 1 + strspn(open + 1, DIGITS), ")") == 0)
		*open = '\0';
	return spelling.data;
}

/* Translates a column's default, or returns NULL. */
char *
translate_default(const TableMetadata *table, const ColumnMetadata *column,
				  const char *sql)
{
	const CopyRules *rules = table->product.dialect->copy;
	char *bare = strip_parentheses(sql, lexicon_of(table));
	char *constant = translate_constant(table, column, bare);

	/* PostgreSQL may round a bare number to its column's type. */
	if (rules->is_postgres_sql)
		return constant != NULL && bare[0] == '\''
				   ? constant
				   : translate_sql(table, bare, true);
	if (constant != NULL)
		return constant;

	for (const DefaultRule *rule = rules->defaults; rule && rule->spelling;
		 rule++)
	{
		if (strcmp(rule->spelling, default_spelling(bare)) == 0 &&
			(class_of_type(column->local_type) & rule->classes))
			return pstrdup(rule->sql);
	}
	return NULL;
}

/*
 * Returns true for the check that makes a MariaDB column JSON, which our type
 * does.
 */
static bool
only_checks_json(const TableMetadata *table, Token open)
{
	int lexicon = lexicon_of(table);
	Token function = token_after(open, lexicon);
	Token argument = token_after(token_after(function, lexicon), lexicon);
	Token close = token_after(token_after(argument, lexicon), lexicon);
	const ColumnMetadata *column =
		find_remote_column(table, token_content(argument, lexicon));

	return token_is_one_of(function, "json_valid") &&
		   token_is_mark(close, ')') && column != NULL &&
		   class_of_type(column->local_type) == CLASS_JSON;
}

/* Gives a foreign key the actions that follow the columns after REFERENCES. */
static void
read_actions(List *definitions, const char *name, Token token, int lexicon)
{
	const char *start;

	while (token.kind != TOKEN_END && !token_is_mark(token, ')'))
		token = token_after(token, lexicon);
	start = token.start + token.length;
	do
		token = token_after(token, lexicon);
	while (token.kind == TOKEN_WORD);

	foreach_ptr(Definition, key, definitions)
	{
		if (strcmp(key->kind, "foreign key") == 0 &&
			strcmp(key->name, name) == 0 && key->sql == NULL)
			key->sql = trim_copy(start, token.start - start);
	}
}

/* Makes the foreign key at this position in its table a deferred one. */
static void
defer_foreign_key(List *definitions, int position)
{
	foreach_ptr(Definition, key, definitions)
	{
		if (strcmp(key->kind, "foreign key") == 0 &&
			strcmp(key->name, psprintf("%d", position)) == 0)
			key->is_deferred = true;
	}
}

/*
 * Returns a definition for the rule that a key's periods do not overlap. The
 * catalog shows such a key as a plain one, which allows more.
 */
static Definition *
overlap_rule(Token period, int lexicon)
{
	Definition *rule = palloc0(sizeof(Definition));

	rule->kind = "period of a key";
	rule->name = token_content(period, lexicon);
	rule->text = psprintf("%.*s WITHOUT OVERLAPS", period.length, period.start);
	return rule;
}

/*
 * Reads a table's CREATE TABLE for what its catalog does not show. Fills in
 * the actions and the timing of the foreign keys among the definitions, and
 * returns the definitions with the other constraints added.
 */
List *
read_create_table(const TableMetadata *table, const char *sql,
				  List *definitions)
{
	int lexicon = lexicon_of(table);
	char *name = NULL; /* of the constraint that we are in */
	Token previous = {TOKEN_END, sql, 0};
	int foreign_keys = 0;

	for (Token token = token_at(sql, lexicon); token.kind != TOKEN_END;
		 previous = token, token = token_after(token, lexicon))
	{
		Token next = token_after(token, lexicon);

		foreign_keys += token_is_one_of(token, "REFERENCES");
		if (token_is_one_of(token, "CONSTRAINT"))
			name = token_content(next, lexicon);
		else if (token_is_one_of(token, "REFERENCES") && name != NULL)
			read_actions(definitions, name, token, lexicon);
		else if (token_is_one_of(token, "DEFERRABLE") &&
				 !token_is_one_of(previous, "NOT") &&
				 token_is_one_of(next, "INITIALLY") &&
				 token_is_one_of(token_after(next, lexicon), "DEFERRED"))
			defer_foreign_key(definitions, foreign_keys);
		else if (token_is_one_of(token, "WITHOUT") &&
				 token_is_one_of(next, "OVERLAPS"))
			definitions = lappend(definitions, overlap_rule(previous, lexicon));
		else if (token_is_one_of(token, "CHECK") && token_is_mark(next, '(') &&
				 !only_checks_json(table, next))
		{
			Token close = closing_parenthesis(next, lexicon);
			Definition *check = palloc0(sizeof(Definition));

			check->kind = "check";
			check->name = name;
			check->sql =
				pnstrdup(next.start, close.start + close.length - next.start);
			check->text = psprintf("CHECK %s", check->sql);
			definitions = lappend(definitions, check);
		}
		if (token_is_one_of(token,
							"CHECK DEFAULT NULL PRIMARY REFERENCES UNIQUE"))
			name = NULL;
	}
	return definitions;
}
