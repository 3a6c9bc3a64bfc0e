/*-------------------------------------------------------------------------
 *
 * locale.c
 *	  Recognizing a PostgreSQL source whose default collation is ours.
 *
 * Two databases sort and classify text alike if they have the same provider,
 * locale and version of it. An import records those of the source. They can
 * change afterwards, as when its system is upgraded, so a statement that relies
 * on them has the source check them first.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_database.h"
#include "deparse/expr/translator.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/pg_locale.h"
#include "utils/syscache.h"

/* Returns a text column of pg_database, or NULL if it is null or missing. */
static char *
database_text(HeapTuple database, AttrNumber attnum)
{
	bool isnull = true;
	Datum value = attnum != InvalidAttrNumber
					  ? SysCacheGetAttr(DATABASEOID, database, attnum, &isnull)
					  : (Datum) 0;

	return isnull ? NULL : TextDatumGetCString(value);
}

/*
 * Describes a database as CatalogQueries.locale does, or returns "" if nothing
 * vouches for its order.
 */
static const char *
describe_locale(HeapTuple database)
{
	char provider = ((Form_pg_database) GETSTRUCT(database))->datlocprovider;
	const char *name = database_text(
		database, provider == COLLPROVIDER_ICU ? Anum_pg_database_datlocale
											   : Anum_pg_database_datcollate);
	const char *version;
	char *description;
	char *encoding;

	if ((provider != COLLPROVIDER_LIBC && provider != COLLPROVIDER_ICU) ||
		GetDatabaseEncoding() != PG_UTF8 ||
		database_text(database, Anum_pg_database_daticurules) != NULL ||
		(version = get_collation_actual_version(provider, name)) == NULL)
		return "";

	description = psprintf(
		"%s %s %s %s", provider == COLLPROVIDER_ICU ? "icu" : "libc", name,
		database_text(database, Anum_pg_database_datctype), version);

	/* The C library takes both spellings of the encoding. */
	while ((encoding = strstr(description, ".UTF-8")) != NULL)
		description = psprintf("%.*s.utf8%s", (int) (encoding - description),
							   description, encoding + strlen(".UTF-8"));
	return description;
}

/* Describes our own database, whose locale cannot change while we run. */
const char *
local_locale(void)
{
	static const char *description = NULL;

	if (description == NULL)
	{
		HeapTuple database =
			SearchSysCache1(DATABASEOID, ObjectIdGetDatum(MyDatabaseId));

		if (!HeapTupleIsValid(database))
			elog(ERROR, "cache lookup failed for database %u", MyDatabaseId);
		description =
			MemoryContextStrdup(TopMemoryContext, describe_locale(database));
		ReleaseSysCache(database);
	}
	return description;
}

/*
 * Tells whether a collation is the default on both sides. One table's word for
 * that is enough, since all are in one database and the statement checks it.
 */
bool
source_shares_collation(const Scope *scope, Oid collation)
{
	if (collation != DEFAULT_COLLATION_OID ||
		scope->dialect->catalog->locale == NULL)
		return false;

	foreach_ptr(TableMetadata, table, scope->translation->tables)
	{
		if (table->locale != NULL && table->locale[0] != '\0' &&
			strcmp(table->locale, local_locale()) == 0)
			return true;
	}
	return false;
}
