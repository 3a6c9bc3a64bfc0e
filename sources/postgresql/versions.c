/*-------------------------------------------------------------------------
 *
 * versions.c
 *	  Which built-in functions another release of PostgreSQL shares with ours.
 *
 * The lists hold the immutable functions and the types that have been added
 * since 9.6, and the functions whose results have changed.  An operator counts
 * as its function.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "sources/postgresql/postgresql.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

/* A Change lists what came with a major release, or was altered by it. */
typedef struct Change
{
	int major;

	/*
	 * Each has a space before and after it.  A bare name stands for all
	 * functions of that name, and in a signature a type's spaces are left out.
	 */
	const char *functions;
	const char *types;
} Change;

static const Change changes[] = {
	{10,
	 " regexp_match jsonb_delete(jsonb,text[]) make_date ts_headline"
	 " to_tsvector(regconfig,json) to_tsvector(regconfig,jsonb)"
	 " cash_div_int8 cash_mul_int8 int8_mul_cash"
	 " pg_wal_lsn_diff pg_walfile_name pg_walfile_name_offset ",
	 " macaddr8 "},
	{11,
	 " bool(jsonb) int2(jsonb) int4(jsonb) int8(jsonb) numeric(jsonb)"
	 " float4(jsonb) float8(jsonb) sha224 sha256 sha384 sha512 starts_with"
	 " json_to_tsvector jsonb_to_tsvector websearch_to_tsquery dpow"
	 " pow(doubleprecision,doubleprecision)"
	 " power(doubleprecision,doubleprecision) ",
	 ""},
	{12,
	 " sinh cosh tanh asinh acosh atanh log10 substring(text,text,text)"
	 " similar_escape nameconcatoid nameeqtext namenetext namelttext"
	 " nameletext namegttext namegetext texteqname textnename textltname"
	 " textlename textgtname textgename pg_partition_root"
	 " corr covar_pop covar_samp regr_intercept regr_r2 regr_slope regr_sxx"
	 " regr_sxy regr_syy stddev(real) stddev(doubleprecision) stddev_pop(real)"
	 " stddev_pop(doubleprecision) stddev_samp(real) stddev_samp(doubleprecision)"
	 " var_pop(real) var_pop(doubleprecision) var_samp(real)"
	 " var_samp(doubleprecision) variance(real) variance(doubleprecision) ",
	 " jsonpath "},
	{13,
	 " gcd lcm min_scale trim_scale normalize is_normalized jsonb_set_lax"
	 " similar_to_escape get_bit(bytea,bigint) set_bit(bytea,bigint,integer)"
	 " min(pg_lsn) max(pg_lsn) sqrt(numeric) ln(numeric) log(numeric)"
	 " log10(numeric) log(numeric,numeric) dist_bl dist_bp dist_bs dist_lp"
	 " dist_ls dist_pathp dist_polyc dist_sp quote_ident ",
	 " xid8 pg_snapshot regcollation "},
	{14,
	 " extract date_bin split_part factorial make_timestamp bit_count bit_xor"
	 " ltrim(bytea,bytea) rtrim(bytea,bytea) trim_array unistr point_above"
	 " point_below jsonb_subscript_handler range_intersect_agg pg_lsn"
	 " pg_lsn_pli pg_lsn_mii numeric_pl_pg_lsn ",
	 " anymultirange int4multirange int8multirange nummultirange"
	 " datemultirange tsmultirange tstzmultirange "},
	{15,
	 " regexp_count regexp_instr regexp_like regexp_substr range_agg"
	 " regexp_replace(text,text,text,integer)"
	 " regexp_replace(text,text,text,integer,integer)"
	 " regexp_replace(text,text,text,integer,integer,text) ",
	 ""},
	{16,
	 " erf erfc date_add date_subtract any_value numeric_power"
	 " pow(numeric,numeric) power(numeric,numeric)"
	 " json_agg_strict json_object_agg_strict json_object_agg_unique"
	 " json_object_agg_unique_strict jsonb_agg_strict jsonb_object_agg_strict"
	 " jsonb_object_agg_unique jsonb_object_agg_unique_strict"
	 " date_trunc(text,timestampwithtimezone,text) quote_ident ",
	 ""},
	{17,
	 " to_bin to_oct uuid_extract_timestamp uuid_extract_version xmltext"
	 " unicode_assigned unicode_version icu_unicode_version quote_ident ",
	 ""},
	{18,
	 " array_reverse array_sort casefold crc32 crc32c gamma lgamma bytea"
	 " int2(bytea) int4(bytea) int8(bytea) reverse(bytea) min(bytea)"
	 " max(bytea) min(record) max(record) json_strip_nulls jsonb_strip_nulls ",
	 ""},
};

/* Returns true if a list of a Change has this entry. */
static bool
is_listed(const char *list, const char *entry)
{
	return strstr(list, psprintf(" %s ", entry)) != NULL;
}

/* Returns a function's name and argument types, as a Change spells them. */
static char *
signature_of(const char *name, const Oid *types, int ntypes)
{
	StringInfoData text;

	initStringInfo(&text);
	appendStringInfo(&text, "%s(", name);
	for (int i = 0; i < ntypes; i++)
	{
		if (i > 0)
			appendStringInfoChar(&text, ',');
		for (const char *c = format_type_be(types[i]); *c != '\0'; c++)
		{
			if (*c != ' ')
				appendStringInfoChar(&text, *c);
		}
	}
	appendStringInfoChar(&text, ')');
	return text.data;
}

/* Returns true if a release has added or altered a function. */
static bool
is_changed_by(const Change *change, Oid function)
{
	char *name = get_func_name(function);
	Oid *types;
	int ntypes;
	Oid result = get_func_signature(function, &types, &ntypes);

	for (int i = 0; i < ntypes; i++)
	{
		/* Any release may bring new stemmers for text search. */
		if (types[i] == REGCONFIGOID ||
			is_listed(change->types, format_type_be(types[i])))
			return true;
	}
	return is_listed(change->types, format_type_be(result)) ||
		   is_listed(change->functions, name) ||
		   is_listed(change->functions, signature_of(name, types, ntypes));
}

/*
 * Implements Dialect.shares_function.  A function is shared unless a release
 * between the source's and ours has changed it.  Either may be the newer.
 */
bool
postgresql_shares_function(Oid function, int version)
{
	for (size_t i = 0; i < lengthof(changes) && version != 0; i++)
	{
		bool source_has_it = version >= PRODUCT_VERSION(changes[i].major, 0, 0);
		bool we_have_it = PG_MAJORVERSION_NUM >= changes[i].major;

		if (source_has_it != we_have_it && is_changed_by(&changes[i], function))
			return false;
	}
	return true;
}
