/*-------------------------------------------------------------------------
 *
 * placeholder.h
 *	  The placeholders in an Sql, and their filling when a scan starts.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DEPARSE_VALUE_PLACEHOLDER_H
#define FEDERATE_DEPARSE_VALUE_PLACEHOLDER_H

#include "deparse/deparse.h"
#include "deparse/value/value_test.h"
#include "pgtime.h"

#define NO_PARAMETER (-1)

/* Where a statement's limit stands. */
typedef enum LimitForm
{
	LIMIT_SUFFIX, /* the clause at the end of the query */
	LIMIT_TOP,	  /* the clause after SELECT */
	LIMIT_BRANCH  /* a suffix that also lets the offset's rows through */
} LimitForm;

/* A count or an offset: a parameter, or else a constant. */
typedef struct LimitValue
{
	int64 parameter;
	int64 constant; /* negative if absent */
} LimitValue;

/*
 * What a source can look up about a time zone.  Each table gives a number of
 * seconds for a time.  Only a PostgreSQL source is sent more than the first.
 */
typedef enum ZoneTable
{
	ZONE_OFFSET,	  /* the offset from UTC at an instant */
	ZONE_WALL_OFFSET, /* the offset that PostgreSQL assumes for a wall time */
	ZONE_DATE_SKIP /* how far it moves a skipped wall time, if to another day */
} ZoneTable;

extern Sql *value_placeholder(int parameter, Oid type);
extern Sql *test_placeholder(int parameter, const ValueTest *test);
extern Sql *calendar_placeholder(Sql *date);
extern Sql *zone_table_placeholder(ZoneTable table, Sql *time, ValueRange range,
								   Oid type, const char *zone);
extern int zone_table_nesting(const Sql *sql);
extern Sql *zone_recheck_placeholder(Sql *instant, ValueRange range, Oid type,
									 int days);
extern Sql *limit_placeholder(LimitForm form, LimitValue count,
							  LimitValue offset);
extern Sql *optional_conds_placeholder(List *conditions, bool begins_where);

/* An instant at the source, or a wall time that stands for one in UTC. */
typedef struct ZoneOperand
{
	Product product;
	Sql *sql;
	ValueRange range;
	Oid type;
} ZoneOperand;

/* zone.c */
extern Sql *calendar_sql(Product product, Sql *date);
extern Sql *zone_table_sql(ZoneTable table, const ZoneOperand *time,
						   const pg_tz *zone);
extern Sql *zone_table_outline(const ZoneOperand *time);
extern Sql *zone_recheck_sql(const ZoneOperand *instant, int days);

#endif /* FEDERATE_DEPARSE_VALUE_PLACEHOLDER_H */
