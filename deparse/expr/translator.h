/*-------------------------------------------------------------------------
 *
 * translator.h
 *	  What the modules of deparse/expr/ share among themselves.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DEPARSE_EXPR_TRANSLATOR_H
#define FEDERATE_DEPARSE_EXPR_TRANSLATOR_H

#include "datatype/timestamp.h"
#include "deparse/expr/expr.h"

/* The most functions that one FunctionFamily can list. */
#define MAX_SYNONYMS 16

typedef struct Call Call;
typedef RemoteExpr *(*CallTranslator)(Scope *scope, const Call *call);

/* A function call or an operator. */
struct Call
{
	Oid function;
	Oid opno; /* InvalidOid unless it was written as an operator */
	List *args;
	Oid type;	   /* the result's base type */
	Oid collation; /* the input collation */
	bool variadic;
	bool filter; /* it stands in filter position */

	/* These come from the function's family, and are zero if it has none. */
	CallTranslator translate;
	Operation operation;
};

/* Functions that differ only in the types or the order of their arguments. */
typedef struct FunctionFamily
{
	CallTranslator translate;
	Operation operation;
	Oid functions[MAX_SYNONYMS];
} FunctionFamily;

/* Each module lists the functions that it translates.  A zero entry ends it. */
extern const FunctionFamily cast_functions[];
extern const FunctionFamily number_functions[];
extern const FunctionFamily text_functions[];
extern const FunctionFamily time_functions[];
extern const FunctionFamily instant_functions[];

extern const Translator native_translator;

/* A unit or a field of time, as date_trunc and extract name it. */
typedef struct TimeField
{
	const char *name;
	Operation extract;	/* OP_NONE if it is never sent */
	Operation truncate; /* likewise */
	int seconds;		/* the longest time for which it stays the same */
	int cycle;			/* how many values it has; zero for no bound */
} TimeField;

/* Tells whether the date alone decides a field. */
static inline bool
is_date_field(const TimeField *field)
{
	return field->seconds >= SECS_PER_DAY;
}

/* aggregate.c */
extern bool is_common_aggregate(const char *name);
extern bool aggregates_own_rows(Scope *scope, const Aggref *aggref);
extern RemoteExpr *translate_window_function(Scope *scope,
											 WindowFunc *function);
extern RemoteExpr *translate_aggregate(Scope *scope, Expr *expr);

/* cast.c */
extern Sql *boolean_as_integer(const Scope *scope, const RemoteExpr *value);
extern RemoteExpr *cast_by_rules(Scope *scope, RemoteExpr *arg, Oid type);
extern RemoteExpr *cast_to(Scope *scope, RemoteExpr *arg, Oid type);
extern RemoteExpr *without_padding(Scope *scope, RemoteExpr *text);
extern RemoteExpr *relabeled(RemoteExpr *arg, Oid type);
extern RemoteExpr *translate_printed(Scope *scope, CoerceViaIO *expr,
									 int printable);
extern RemoteExpr *other_node_by_rules(Scope *scope, Expr *expr);

/* column.c */
extern void describe_column_by_rules(const Scope *scope, RemoteExpr *column);
extern bool exceeds_length(const RemoteExpr *column, int32 typmod);
extern RemoteExpr *cut_column(RemoteExpr *column, Sql *sql, int32 typmod);
extern RemoteExpr *as_declared_by_rules(Scope *scope, RemoteExpr *expr,
										Oid type, int32 typmod);

/* compare.c */
extern bool compare_alike_by_rules(const Scope *scope, const RemoteExpr *left,
								   const RemoteExpr *right);
extern RemoteExpr *compare_remote(Scope *scope, Comparison comparison,
								  RemoteExpr *left, RemoteExpr *right,
								  Oid collation, bool filter);
extern RemoteExpr *finish_test(Scope *scope, ValueTest *test, Expr *value);
extern RemoteExpr *test_against_value(Scope *scope, TestSpec spec, Expr *remote,
									  Expr *value, Oid collation);
extern RemoteExpr *translate_row_comparison(Scope *scope, RowCompareExpr *row,
											bool filter);
extern List *array_elements(Expr *expr);

/* datetime.c */
extern bool calls(const Expr *expr, Oid function);
extern Expr *argument_of(const Expr *call, int position);
extern const TimeField *find_time_field(const char *name, bool truncates);
extern RemoteExpr *extract_field(Scope *scope, const TimeField *field,
								 RemoteExpr *time);
extern RemoteExpr *truncate_time(Scope *scope, const TimeField *field,
								 RemoteExpr *time);
extern bool is_epoch_field(Expr *field);
extern RemoteExpr *translate_epoch(Scope *scope, Expr *time);
extern bool constant_microseconds(Expr *expr, int64 *microseconds);
extern RemoteExpr *compare_time_difference(Scope *scope, Comparison comparison,
										   Expr *difference, Expr *value);
extern RemoteExpr *time_bucket(Scope *scope, Expr *expr, int64 width,
							   int64 origin);
extern Expr *match_epoch_quotient(Expr *quotient, int64 *seconds);
extern RemoteExpr *shift_time(Scope *scope, RemoteExpr *time,
							  Operation operation, int64 amount);

/* extension.c */
extern RemoteExpr *translate_extension_call(Scope *scope, const Call *call);

/* expr.c */
extern RemoteExpr *translate_ordinal(Scope *scope, Expr *expr);
extern RemoteExpr *translate_operand(Scope *scope, Expr *expr);
extern List *translate_operands(Scope *scope, List *exprs);
extern Sql *translate_condition(Scope *scope, Expr *expr, bool filter);

/* instant.c */
extern bool is_utc(const char *zone);
extern const char *constant_zone(Scope *scope, Expr *expr);
extern RemoteExpr *translate_utc_time(Scope *scope, Expr *time);
extern RemoteExpr *look_up_in_zone(Scope *scope, ZoneTable table,
								   RemoteExpr *time, const char *zone);
extern RemoteExpr *zone_offset(Scope *scope, RemoteExpr *instant,
							   const char *zone, int days);
extern RemoteExpr *wall_time_of(Scope *scope, Expr *expr, const char *zone,
								bool date_only);
extern RemoteExpr *translate_wall_time(Scope *scope, Expr *time,
									   bool date_only);
extern Sql *instant_bounds(Scope *scope, Comparison comparison, Expr *expr,
						   Expr *value);

/* key.c */
extern bool collation_equates_bytes(Scope *scope, Oid collation);
extern bool collation_cases_ascii(Scope *scope, Oid collation);
extern bool collation_keeps_length(Operation case_change, Oid collation);
extern bool collation_is_c(Oid collation);
extern Sql *sort_key_by_rules(Scope *scope, const RemoteExpr *expr,
							  Oid collation);

/* local_value.c */
extern void enter_branch(Scope *scope, Expr *condition, BoolTestType outcome);
extern Binding *find_binding(const Scope *scope, const Param *param);
extern RemoteExpr *translate_local_value(Scope *scope, Expr *expr);
extern Sql *boolean_literal(const Scope *scope, bool value);
extern char *constant_text(Expr *expr);
extern bool constant_count(Expr *expr, int64 *value);
extern Expr *make_text_constant(const char *string);
extern Expr *make_integer_constant(int32 value);

/* locale.c */
extern const char *local_locale(void);
extern bool source_shares_collation(const Scope *scope, Oid collation);

/* logic.c */
extern bool may_combine(Scope *scope, bool filter);
extern RemoteExpr *translate_bool(Scope *scope, BoolExpr *expr, bool filter);
extern RemoteExpr *translate_null_test(Scope *scope, NullTest *test);
extern RemoteExpr *translate_boolean_test(Scope *scope, BooleanTest *test);
extern RemoteExpr *translate_distinct(Scope *scope, DistinctExpr *expr);
extern Sql *shown_scale(const RemoteExpr *expr);
extern bool choices_are_allowed(Scope *scope, ValueClass class);
extern RemoteExpr *choice_by_rules(Scope *scope, RemoteExpr *result,
								   List *values);
extern RemoteExpr *choose(Scope *scope, List *conditions, List *values,
						  Oid type);
extern RemoteExpr *translate_case(Scope *scope, CaseExpr *expr);
extern RemoteExpr *translate_coalesce(Scope *scope, CoalesceExpr *expr);
extern RemoteExpr *translate_nullif(Scope *scope, NullIfExpr *expr);
extern RemoteExpr *translate_min_max(Scope *scope, MinMaxExpr *expr);

/* native.c */
extern Sql *native_call_sql(const Call *call, const char *schema, List *args);
extern RemoteExpr *native_whole_row(Scope *scope, const ScopeTable *table,
									const Var *var);
extern bool source_shares_function(Scope *scope, Oid function);
extern RemoteExpr *call_in_any_session(Scope *scope, const Call *call,
									   bool any_collation);

/* native_aggregate.c */
extern bool is_native_aggregate(const Scope *scope, const Expr *expr);
extern RemoteExpr *translate_native_aggregate(Scope *scope, Aggref *aggref);

/* native_function.c */
extern bool ignores_collation(const Call *call);

/* native_time.c */
extern RemoteExpr *place_in_zone(Scope *scope, RemoteExpr *wall_time,
								 const char *zone);
extern CallTranslator native_time_translator(Oid function);

/* number.c */
extern bool decimal_fits(Scope *scope, ValueRange range);
extern bool is_long_decimal(const Scope *scope, ValueRange range);
extern RemoteExpr *with_room_for(Scope *scope, RemoteExpr *number,
								 ValueRange range);
extern RemoteExpr *with_room_to_compare(Scope *scope, RemoteExpr *number,
										ValueRange other);
extern bool comparison_would_round(const Limits *limits, ValueRange left,
								   ValueRange right);
extern RemoteExpr *numeric_literal(Scope *scope, Datum value);
extern RemoteExpr *multiply_by(Scope *scope, RemoteExpr *number, Datum factor);
extern bool may_be_zero(Expr *divisor);
extern RemoteExpr *round_to(Scope *scope, Operation operation, RemoteExpr *arg,
							int64 scale);

/* quotient.c */
extern RemoteExpr *translate_quotient(Scope *scope, const Call *call);

/* rule.c */
extern const Rule *find_rule(Scope *scope, Operation operation,
							 ValueClass class);
extern void add_recheck(Scope *scope, Sql *recheck, const char *reason);
extern RemoteExpr *apply_operation(Scope *scope, Operation operation,
								   List *args, Oid type);
extern bool name_is_allowed(Scope *scope, const char *name);
extern bool function_is_allowed(Scope *scope, const char *name);
extern RemoteExpr *call_by_rules(Scope *scope, const Call *call);
extern RemoteExpr *translate_call(Scope *scope, Expr *expr, bool filter);

/* text.c */
extern bool like_ignores_case(Oid function);

/* time_key.c */
extern bool format_shows_only_date(const char *format);

#endif /* FEDERATE_DEPARSE_EXPR_TRANSLATOR_H */
