/*-------------------------------------------------------------------------
 *
 * define.c
 *	  Creating and dropping the foreign table for a remote table.
 *
 * Statements are built as parse trees, so no name is ever quoted or looked up
 * on the search path.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/transam.h"
#include "common/string.h"
#include "parser/parse_type.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "command/import.h"
#include "commands/comment.h"
#include "common/strmap.h"
#include "compat.h"
#include "convert/convert.h"
#include "metadata/metadata.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "options/option.h"
#include "storage/lock.h"
#include "tcop/utility.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

/*
 * Connects to the source, and collects the import options. The given options
 * override the server's.
 */
Definer
definer_create(Remote remote, List *options)
{
	options = list_concat_copy(
		options,
		server_options_expand(GetForeignServer(remote.serverid)->options));
	return (Definer){
		.remote = remote,
		.naming = naming_parse(options),
		.type_mappings = type_mapping_parse(options, true),
		.product = remote_product(remote),
		.import_not_null = option_bool(options, "import_not_null"),
		.import_comments = option_bool(options, "import_comments"),
		.flags_as_boolean = option_bool(options, "tinyint1_as_boolean"),
		.invalid_is_null =
			server_config(remote.serverid)->access.invalid_values ==
			INVALID_IS_NULL,
	};
}

/*
 * Returns true if a value of this type may read as NULL although the source
 * has one. NOT NULL on such a column would make the planner fold IS NULL to
 * false.
 */
static bool
can_read_as_null(const Definer *definer, const MappedType *mapped, Oid type)
{
	return (mapped->rule->flags & TYPE_ZERO_IS_NULL) ||
		   (definer->invalid_is_null &&
			type_has_invalid_values(getBaseType(type)));
}

/* Returns the type that users may have created under a name, or zero. */
static Oid
find_created_type(const TypeName *name, int32 *typmod)
{
	Type tuple = LookupTypeName(NULL, name, typmod, true);
	Oid type;

	if (tuple == NULL)
		return InvalidOid;
	type = typeTypeId(tuple);
	ReleaseSysCache(tuple);

	/* A table's row type has its name by accident. */
	if (type < FirstNormalObjectId || !get_typisdefined(type) ||
		(get_typtype(type) == TYPTYPE_COMPOSITE &&
		 get_rel_relkind(get_typ_typrelid(type)) != RELKIND_COMPOSITE_TYPE) ||
		object_aclcheck(TypeRelationId, type, GetUserId(), ACL_USAGE) !=
			ACLCHECK_OK)
		return InvalidOid;
	return type;
}

/*
 * Gives a column the local type that has the name of its remote one: in a
 * schema of the same name, or else on the search path.  A domain must hold the
 * same values, and its default and NOT NULL must not get in the way of the
 * source's default.
 */
static void
use_type_of_same_name(LocalColumn *column, const RemoteColumn *remote,
					  const MappedType *mapped)
{
	TypeName *name = typeStringToTypeName(remote->type_name, NULL);
	int32 typmod;
	Oid type = find_created_type(name, &typmod);
	bool is_builtin = mapped->rule->read == NULL;
	int32 base_typmod = -1;
	Oid base;
	bool needs_base;

	if (!OidIsValid(type))
	{
		name->names = list_make1(llast(name->names));
		type = find_created_type(name, &typmod);
	}
	if (!OidIsValid(type))
	{
		if ((mapped->rule->flags & TYPE_TAKES_UNTYPED) &&
			pg_str_endswith(remote->type, ".citext"))
			ereport(
				WARNING,
				errmsg(
					"column \"%s\" is imported as text, in which letter case counts",
					column->name),
				errhint("Run CREATE EXTENSION citext before the import."));
		return;
	}

	base = getBaseTypeAndTypmod(type, &base_typmod);
	if (is_builtin && (base != mapped->type || base_typmod != mapped->typmod))
		return;
	needs_base = base != type && remote->fill != FILL_NULL;
	column->type = needs_base ? base : type;
	column->typmod = needs_base ? base_typmod : typmod;
}

/*
 * Returns the column that an import makes for a remote one. Its attnum is left
 * zero.
 */
LocalColumn *
define_column(const Definer *definer, const RemoteTable *table,
			  const RemoteColumn *remote)
{
	const Dialect *dialect = definer->product.dialect;
	const TypeMapping *chosen =
		find_type_mapping(definer->type_mappings, dialect, table, remote);
	ColumnStorage storage =
		column_storage(remote, chosen ? chosen->type : InvalidOid);
	MappedType mapped = dialect_map_column(dialect, &storage);
	RemoteName name = {table->schema, table->name, remote->name};
	LocalColumn *column = palloc0(sizeof(LocalColumn));

	column->name = local_name(&definer->naming, "", name);
	column->type = mapped.type;
	column->typmod = mapped.typmod;
	if (chosen != NULL)
	{
		column->type = chosen->type;
		column->typmod = chosen->typmod;
	}
	else if (definer->flags_as_boolean &&
			 (mapped.rule->flags & TYPE_MAY_BE_FLAG))
	{
		column->type = BOOLOID;
		column->typmod = -1;
	}
	else if (remote->type_name != NULL)
		use_type_of_same_name(column, remote, &mapped);

	column->not_null = definer->import_not_null && remote->not_null &&
					   !can_read_as_null(definer, &mapped, column->type);

	record_column(column, remote, true);
	return column;
}

/* Surveys a table or a query that is about to be imported. */
void
survey_for_import(const Definer *definer, RemoteTable *table, const char *query)
{
	Oid *types = palloc0(list_length(table->columns) * sizeof(Oid));

	foreach_ptr(RemoteColumn, column, table->columns)
	{
		const TypeMapping *chosen = find_type_mapping(
			definer->type_mappings, definer->product.dialect, table, column);

		if (chosen != NULL)
			types[foreach_current_index(column)] = chosen->type;
	}
	survey_table(definer->remote, table, query, types, true);
}

/* Returns the parse node that defines a column, without its options. */
ColumnDef *
column_definition(const LocalColumn *column)
{
	ColumnDef *definition =
		makeColumnDef(column->name, column->type, column->typmod, InvalidOid);

	if (column->not_null)
	{
		Constraint *constraint = makeNode(Constraint);

		constraint->contype = CONSTR_NOTNULL;
		constraint->initially_valid = true;
		constraint->location = -1;
		constraint_set_enforced(constraint);
		definition->constraints = list_make1(constraint);
	}
	return definition;
}

/*
 * Returns the columns that an import makes, and checks that their names
 * differ.
 */
static List *
define_columns(const Definer *definer, const RemoteTable *table)
{
	HTAB *taken = strmap_create(list_length(table->columns));
	List *columns = NIL;

	foreach_ptr(RemoteColumn, remote, table->columns)
	{
		LocalColumn *column = define_column(definer, table, remote);

		claim_name(&definer->naming, "",
				   (RemoteName){table->schema, table->name, remote->name},
				   taken);
		columns = lappend(columns, column);
		column->attnum = (AttrNumber) list_length(columns);
	}
	hash_destroy(taken);
	return columns;
}

/* Copies the remote comments to a new table and its columns. */
static void
import_comments(Oid relid, const RemoteTable *table)
{
	int attnum = 0;

	if (table->comment != NULL)
		CreateComments(relid, RelationRelationId, 0, table->comment);
	foreach_ptr(RemoteColumn, column, table->columns)
	{
		attnum++;
		if (column->comment != NULL)
			CreateComments(relid, RelationRelationId, attnum, column->comment);
	}
}

/* Releases all of our locks on an object. */
static void
release_locks(const LOCKTAG *tag)
{
	for (LOCKMODE mode = AccessShareLock; mode <= AccessExclusiveLock; mode++)
	{
		while (LockHeldByMe(tag, mode, false) && LockRelease(tag, mode, false))
			;
	}
}

static void
unlock_type(Oid type)
{
	LOCKTAG tag;

	SET_LOCKTAG_OBJECT(tag, MyDatabaseId, TypeRelationId, type, 0);
	release_locks(&tag);
}

/*
 * Releases the locks on a table that we have just created. Nobody else can see
 * it yet, so they protect nothing, and without them max_locks_per_transaction
 * does not limit an import.
 */
static void
unlock_new_table(Oid relid)
{
	LOCKTAG tag;

	unlock_type(get_rel_type_id(relid));
	SET_LOCKTAG_RELATION(tag, MyDatabaseId, relid);
	release_locks(&tag);
}

/*
 * Drops a foreign table unless other objects depend on it. The locks on its
 * two types are released, which lets a transaction drop three times as many
 * tables.
 */
void
drop_table(const LocalTable *table)
{
	Oid row_type = get_rel_type_id(table->relid);
	Oid array_type = get_array_type(row_type);

	drop_object(OBJECT_FOREIGN_TABLE,
				list_make2(makeString(get_namespace_name(table->schemaid)),
						   makeString(table->name)));
	unlock_type(row_type);
	unlock_type(array_type);
}

/*
 * Creates a foreign table, and returns its OID. The options say where the
 * table comes from, and its metadata is added to them.
 */
Oid
define_table(const Definer *definer, const RemoteTable *remote, RangeVar *name,
			 List *options)
{
	CreateForeignTableStmt *create = makeNode(CreateForeignTableStmt);
	Oid schemaid = RangeVarGetCreationNamespace(name);
	LocalTable table = {
		.serverid = definer->remote.serverid,
		.name = name->relname,
		.options = options,
		.columns = define_columns(definer, remote),
	};

	record_table(&table, remote, definer->product);
	create->base.relation = name;
	create->servername = server_config(table.serverid)->name;
	create->options = table.options;
	foreach_ptr(LocalColumn, column, table.columns)
		create->base.tableElts =
			lappend(create->base.tableElts, column_definition(column));
	run_ddl(create);

	table.relid = get_relname_relid(table.name, schemaid);
	local_columns_store_options(table.relid, table.columns);
	if (definer->import_comments)
		import_comments(table.relid, remote);
	CommandCounterIncrement();
	unlock_new_table(table.relid);
	return table.relid;
}

/* Like define_table, for a table that has a name at the source. */
Oid
define_named_table(const Definer *definer, const RemoteTable *remote,
				   RangeVar *name)
{
	List *options = option_append(NIL, "schema_name", remote->schema);

	return define_table(definer, remote, name,
						option_append(options, "table_name", remote->name));
}
