/*-------------------------------------------------------------------------
 *
 * definitions.c
 *	  Carrying a source's keys, indexes, defaults and constraints over to a
 *	  copy.
 *
 * The source lists the objects of a whole schema in a few queries. Each kind
 * of object that we know has a function here that writes the DDL for it, and
 * that DDL is tried in a subtransaction. An object that cannot be translated,
 * or that PostgreSQL or the data refuses, is reported to the user with the
 * source's definition. So is every object of another kind.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/dependency.h"
#include "catalog/pg_type.h"
#include "command/copy/copy.h"
#include "commands/defrem.h"
#include "common/hashfn.h"
#include "executor/spi.h"
#include "mb/pg_wchar.h"
#include "utils/formatting.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

#define UNTRANSLATED "it cannot be translated to PostgreSQL with certainty"

/* A definition that is being carried over. */
typedef struct Carrier
{
	Copy *copy;
	CopyTable *table;
	const Definition *definition;
	const CopyColumn *column; /* the first that it names, or NULL */
	const char *problem;	  /* why there is no DDL for it */
} Carrier;

/* Returns the DDL for a definition, or else NULL. */
typedef char *(*DdlWriter)(Carrier *carrier);

/* Adds a row of CopyRules.definitions to the lists in a map by table name. */
static void
add_definition_row(HTAB *by_table, char **fields)
{
	const char *table =
		fields[DEFINITION_TABLE] ? fields[DEFINITION_TABLE] : "";
	char *name = fields[DEFINITION_NAME] ? fields[DEFINITION_NAME] : "";
	List *definitions = strmap_get(by_table, table);
	Definition *definition = NULL;

	foreach_ptr(Definition, earlier, definitions)
	{
		if (strcmp(earlier->name, name) == 0 &&
			strcmp(earlier->kind, fields[DEFINITION_KIND]) == 0)
			definition = earlier;
	}
	if (definition == NULL)
	{
		definition = palloc(sizeof(Definition));
		*definition = (Definition){
			.kind = fields[DEFINITION_KIND],
			.name = name,
			.other_schema = fields[DEFINITION_OTHER_SCHEMA],
			.other_table = fields[DEFINITION_OTHER_TABLE],
			.sql = fields[DEFINITION_SQL],
		};
		strmap_put(by_table, table, lappend(definitions, definition));
	}
	if (definition->text == NULL)
		definition->text = fields[DEFINITION_TEXT];

	if (fields[DEFINITION_COLUMN] != NULL ||
		fields[DEFINITION_ARGUMENT] != NULL)
	{
		DefinitionPart *part = palloc(sizeof(DefinitionPart));

		*part = (DefinitionPart){
			fields[DEFINITION_COLUMN], fields[DEFINITION_ARGUMENT],
			fields[DEFINITION_PREFIX]
				? (int) strtol(fields[DEFINITION_PREFIX], NULL, 10)
				: 0};
		definition->parts = lappend(definition->parts, part);
	}
}

/* Lists the keys and indexes of a source that has no CopyRules. */
static void
read_plain_indexes(HTAB *by_table, Remote remote, const char *schema)
{
	foreach_ptr(RemoteTable, table, describe_tables(remote, schema, NULL))
	{
		foreach_ptr(RemoteIndex, index, table->indexes)
		{
			foreach_ptr(RemoteColumn, column, index->columns)
			{
				char *fields[NUM_DEFINITION_FIELDS] = {
					table->name,
					index->is_primary  ? "primary key"
					: index->is_unique ? "unique key"
									   : "index",
					index->name,
					column != NULL ? column->name : NULL,
					"ASC",
				};

				add_definition_row(by_table, fields);
			}
		}
	}
}

/*
 * Asks the source for the definitions of a schema, and returns them by table
 * name.
 */
static HTAB *
read_definitions(Remote remote, const char *schema)
{
	Subject subject = subject_of(remote, schema, NULL);
	const CopyRules *rules = subject.dialect->copy;
	HTAB *by_table = strmap_create(0);

	StaticAssertStmt((int) NUM_DEFINITION_FIELDS <= (int) MAX_FIELDS,
					 "a definition fits a CatalogScan");
	if (rules == NULL)
		read_plain_indexes(by_table, remote, schema);
	for (int i = 0; rules != NULL && rules->definitions[i] != NULL; i++)
	{
		CatalogScan scan =
			catalog_scan_open(&subject, rules->definitions[i],
							  STATEMENT_COMMAND, NUM_DEFINITION_FIELDS);

		while (catalog_scan_next(&scan))
			add_definition_row(by_table, scan.fields);
	}
	return by_table;
}

/*
 * Returns the Definitions of a remote table, or of the schema itself if the
 * table's name is empty. Each schema is asked about only once.
 */
List *
definitions_of(Copy *copy, Remote remote, const char *schema, const char *table)
{
	char *key;
	HTAB *by_table;

	if (schema == NULL)
		return NIL;
	key = psprintf("%u %s", remote.serverid, schema);
	by_table = strmap_get(copy->definitions, key);
	if (by_table == NULL)
	{
		by_table = read_definitions(remote, schema);
		strmap_put(copy->definitions, key, by_table);
	}
	return strmap_get(by_table, table);
}

static Definition *
make_definition(char *kind, const CopyColumn *column)
{
	Definition *definition = palloc0(sizeof(Definition));
	DefinitionPart *part = palloc0(sizeof(DefinitionPart));

	part->column = column->metadata->name;
	*definition = (Definition){kind, part->column, list_make1(part)};
	return definition;
}

/* Asks the source for a table's CREATE TABLE, if its dialect needs that. */
static char *
show_table(const CopyTable *table)
{
	const TableMetadata *metadata = table->metadata;
	const CopyRules *rules = metadata->product.dialect->copy;
	char *sql = NULL;
	CatalogScan scan;

	if (rules == NULL || rules->show_table == NULL || metadata->is_view)
		return NULL;
	scan = catalog_scan_sql(
		table->remote,
		fill_template(rules->show_table,
					  quoted_table_name(metadata->product.dialect,
										metadata->schema, metadata->name),
					  NULL),
		2);
	while (catalog_scan_next(&scan))
		sql = scan.fields[1];
	return sql;
}

/* Returns true if the definitions have a key that identifies a row. */
static bool
has_key(List *definitions)
{
	foreach_ptr(Definition, definition, definitions)
	{
		if (strcmp(definition->kind, "primary key") == 0)
			return true;
	}
	return false;
}

/*
 * Collects all that is to be carried over for a table, into
 * table->definitions. Besides what the source lists, that is what the foreign
 * table's metadata tells, and a key that the user declared.
 */
void
collect_definitions(Copy *copy, CopyTable *table)
{
	const TableMetadata *metadata = table->metadata;
	List *definitions = NIL;
	char *create_table = show_table(table);
	Definition key = {"primary key", "0"};

	foreach_ptr(Definition, definition,
				metadata->query
					? NIL
					: definitions_of(copy, table->remote, metadata->schema,
									 metadata->name))
	{
		if (strcmp(definition->kind, "table") == 0)
			create_table = definition->sql;
		else if (strcmp(definition->kind, "partition") != 0 &&
				 strcmp(definition->kind, "view") != 0)
			definitions = lappend(definitions, definition);
	}
	if (create_table != NULL)
		definitions = read_create_table(metadata, create_table, definitions);

	for (int i = 0; i < table->ncolumns; i++)
	{
		const CopyColumn *column = &table->columns[i];
		ColumnFill fill = column->metadata->fill;

		if (column->metadata->not_null && (column->is_new || column->has_nulls))
			definitions =
				lcons(make_definition("not null", column), definitions);
		if (fill == FILL_IDENTITY)
			definitions =
				lappend(definitions, make_definition("identity", column));
		else if (fill != FILL_NULL && metadata->product.dialect->copy == NULL)
			definitions =
				lappend(definitions, make_definition(fill == FILL_DEFAULT
														 ? "default"
														 : "generated column",
													 column));
		if (column->metadata->key)
			key.parts =
				list_concat(key.parts, make_definition(NULL, column)->parts);
	}
	if (key.parts != NIL && !has_key(definitions) &&
		has_declared_key(local_table_read(metadata->relid)))
		definitions =
			lcons(memcpy(palloc(sizeof(key)), &key, sizeof(key)), definitions);
	table->definitions = definitions;
}

/* Returns the copied column for a remote one, or NULL. */
static const CopyColumn *
copied_column(const CopyTable *table, const char *remote_name)
{
	const ColumnMetadata *metadata =
		find_remote_column(table->metadata, remote_name);

	for (int i = 0; i < table->ncolumns; i++)
	{
		if (table->columns[i].metadata == metadata)
			return &table->columns[i];
	}
	return NULL;
}

static char *
refuse(Carrier *carrier, const char *problem)
{
	carrier->problem = problem;
	return NULL;
}

/* Returns true if the definition is a whole clause of PostgreSQL's own SQL. */
static bool
is_postgres_clause(const Carrier *carrier)
{
	const CopyRules *rules = carrier->table->metadata->product.dialect->copy;

	return rules != NULL && rules->is_postgres_sql &&
		   carrier->definition->parts == NIL;
}

/* Returns the source's name for a constraint, or NULL if it has none. */
static const char *
given_name(const Definition *definition)
{
	const char *name = definition->name;

	return name != NULL && name[strspn(name, "0123456789")] != '\0' ? name
																	: NULL;
}

/*
 * Returns the name for an index, or NULL to let PostgreSQL choose. An index of
 * another source is named only within its table, so we add the table's name
 * unless it is there already.
 */
static const char *
index_name(const Carrier *carrier)
{
	const char *table = carrier->table->state.table_name;
	const char *name = given_name(carrier->definition);

	if (name == NULL)
		return NULL;
	if (!is_postgres_clause(carrier) &&
		(strstr(name, table) == NULL || strcmp(name, table) == 0))
		name = psprintf("%s_%s", table, name);
	if (strlen(name) >= NAMEDATALEN ||
		OidIsValid(get_relname_relid(name, carrier->copy->schemaid)))
		return NULL;
	return name;
}

static char *
add_constraint(const Carrier *carrier, const char *name, const char *clause)
{
	if (clause == NULL)
		return NULL;
	if (name == NULL || strlen(name) >= NAMEDATALEN)
		return psprintf("ALTER TABLE %s ADD %s", carrier->table->qualified_name,
						clause);
	return psprintf("ALTER TABLE %s ADD CONSTRAINT %s %s",
					carrier->table->qualified_name, quote_identifier(name),
					clause);
}

static char *
alter_column(const Carrier *carrier, const char *action)
{
	return psprintf("ALTER TABLE %s ALTER %s %s",
					carrier->table->qualified_name,
					quote_identifier(carrier->column->name), action);
}

/*
 * Returns the definition's SQL as a clause that must begin with these words,
 * or NULL.
 */
static char *
postgres_clause(const Carrier *carrier, const char *start)
{
	char *clause =
		translate_sql(carrier->table->metadata, carrier->definition->sql, true);

	return clause != NULL && strncmp(clause, start, strlen(start)) == 0 ? clause
																		: NULL;
}

/*
 * Returns the list of an index's keys, or NULL. *is_plain is set if a
 * constraint could have that list. An index on a prefix keeps its prefix if
 * that decides what is unique, or if whole values might be too long to index.
 */
static char *
index_keys(Carrier *carrier, bool *is_plain)
{
	const Definition *index = carrier->definition;
	bool is_primary = strcmp(index->kind, "primary key") == 0;
	bool is_unique = strcmp(index->kind, "index") != 0;
	List *keys = NIL;

	*is_plain = index->sql == NULL;
	foreach_ptr(DefinitionPart, part, index->parts)
	{
		const CopyColumn *column = copied_column(carrier->table, part->column);
		bool has_prefix;
		const char *key;

		if (column == NULL)
			return refuse(carrier, part->column
									   ? "one of its columns is not copied"
									   : UNTRANSLATED);
		key = quote_identifier(column->name);
		has_prefix = part->prefix > 0 && !is_primary &&
					 (is_unique || column->metadata->local_typmod < 0);
		if (has_prefix)
			key = psprintf("substr(%s, 1, %d)", key, part->prefix);
		if (!is_unique && part->argument != NULL &&
			strcmp(part->argument, "DESC") == 0)
			key = psprintf("%s DESC", key);
		*is_plain &= !has_prefix;
		keys = lappend(keys, unconstify(char *, key));
	}
	return join_list(keys, ", ");
}

static char *
create_index(const Carrier *carrier, const char *rest)
{
	const char *name = index_name(carrier);

	if (rest == NULL)
		return NULL;
	return psprintf("CREATE %sINDEX %s ON %s %s",
					strcmp(carrier->definition->kind, "index") == 0 ? ""
																	: "UNIQUE ",
					name ? quote_identifier(name) : "",
					carrier->table->qualified_name, rest);
}

/*
 * Writes a primary key, a unique key or an index that is given by its columns.
 */
static char *
write_index_by_parts(Carrier *carrier)
{
	const Definition *index = carrier->definition;
	bool is_plain;
	char *keys = index_keys(carrier, &is_plain);
	char *predicate;

	if (keys == NULL)
		return NULL;
	if (strcmp(index->kind, "primary key") == 0)
		return add_constraint(carrier, NULL,
							  psprintf("PRIMARY KEY (%s)", keys));
	if (strcmp(index->kind, "unique key") == 0 && is_plain)
		return add_constraint(carrier, index_name(carrier),
							  psprintf("UNIQUE (%s)", keys));
	if (index->sql == NULL)
		return create_index(carrier, psprintf("(%s)", keys));

	predicate = translate_sql(carrier->table->metadata, index->sql, false);
	return predicate ? create_index(carrier,
									psprintf("(%s) WHERE %s", keys, predicate))
					 : NULL;
}

static char *
write_index(Carrier *carrier)
{
	if (!is_postgres_clause(carrier))
		return write_index_by_parts(carrier);
	return create_index(carrier, postgres_clause(carrier, "USING "));
}

/*
 * Writes a constraint that has an index. Its kind's first letter is its
 * clause's.
 */
static char *
write_key(Carrier *carrier)
{
	char initial[] = {(char) pg_ascii_toupper(carrier->definition->kind[0]),
					  '\0'};

	if (!is_postgres_clause(carrier))
		return write_index_by_parts(carrier);
	return add_constraint(carrier, index_name(carrier),
						  postgres_clause(carrier, initial));
}

static char *
write_check(Carrier *carrier)
{
	const char *name = given_name(carrier->definition);
	char *condition;

	if (is_postgres_clause(carrier))
		return add_constraint(carrier, name,
							  postgres_clause(carrier, "CHECK "));
	condition = translate_sql(carrier->table->metadata,
							  carrier->definition->sql, false);
	return condition ? add_constraint(carrier, name,
									  psprintf("CHECK (%s)", condition))
					 : NULL;
}

/*
 * Finds the copy of the table that a foreign key references. Returns its
 * foreign table's metadata, and sets *name; or returns NULL.
 */
static const TableMetadata *
referenced_table(const Carrier *carrier, char **name)
{
	const Definition *key = carrier->definition;

	foreach_ptr(CopyTable, table, carrier->copy->tables)
	{
		const TableMetadata *metadata = table->metadata;

		if (metadata->serverid == carrier->table->remote.serverid &&
			metadata->schema != NULL && key->other_schema != NULL &&
			key->other_table != NULL &&
			strcmp(metadata->name, key->other_table) == 0 &&
			strcmp(metadata->schema, key->other_schema) == 0)
		{
			*name = table->qualified_name;
			return metadata;
		}
	}
	return NULL;
}

static char *
write_foreign_key(Carrier *carrier)
{
	const Definition *key = carrier->definition;
	char *actions =
		translate_sql(carrier->table->metadata, key->sql ? key->sql : "", true);
	char *name;
	const TableMetadata *other = referenced_table(carrier, &name);
	List *columns = NIL;
	List *referenced = NIL;

	if (other == NULL)
		return refuse(carrier, "the table that it references is not copied");
	foreach_ptr(DefinitionPart, part, key->parts)
	{
		const CopyColumn *column = copied_column(carrier->table, part->column);
		const ColumnMetadata *target =
			find_remote_column(other, part->argument);

		if (column == NULL || (part->argument != NULL && target == NULL))
			return refuse(carrier, "one of its columns is not copied");
		columns = lappend(columns, pstrdup(quote_identifier(column->name)));
		if (target != NULL)
			referenced = lappend(referenced,
								 pstrdup(quote_identifier(target->local_name)));
	}
	if (actions == NULL)
		return NULL;
	if (key->is_deferred)
		actions = psprintf("%s DEFERRABLE INITIALLY DEFERRED", actions);

	/* Without a list of columns, it references the primary key. */
	if (referenced != NIL)
		name = psprintf("%s (%s)", name, join_list(referenced, ", "));
	return add_constraint(carrier, given_name(key),
						  psprintf("FOREIGN KEY (%s) REFERENCES %s %s",
								   join_list(columns, ", "), name, actions));
}

static char *
write_not_null(Carrier *carrier)
{
	if (carrier->column->has_nulls)
		return refuse(carrier, "some of the column's values read as NULL");
	return alter_column(carrier, "SET NOT NULL");
}

static char *
write_default(Carrier *carrier)
{
	const char *sql = carrier->definition->sql;
	char *value = sql ? translate_default(carrier->table->metadata,
										  carrier->column->metadata, sql)
					  : NULL;

	return value ? alter_column(carrier, psprintf("SET DEFAULT (%s)", value))
				 : NULL;
}

/*
 * Writes an identity. A column that cannot be one, such as a numeric that
 * holds unsigned integers, gets a sequence for its default instead.
 */
static char *
write_identity(Carrier *carrier)
{
	const CopyTable *table = carrier->table;
	const CopyColumn *column = carrier->column;
	ValueClass class = class_of_type(column->metadata->local_type);
	char *sequence;

	if (class == CLASS_INT && column->metadata->not_null)
		return alter_column(carrier, "ADD GENERATED BY DEFAULT AS IDENTITY");
	if (!(class & CLASSES_EXACT_NUMBER))
		return NULL;

	sequence = quote_qualified_identifier(
		carrier->copy->into_schema,
		ChooseRelationName(table->state.table_name, column->name, "seq",
						   carrier->copy->schemaid, false));
	return psprintf(
		"CREATE SEQUENCE %s OWNED BY %s.%s; %s", sequence,
		table->qualified_name, quote_identifier(column->name),
		alter_column(carrier, psprintf("SET DEFAULT nextval(%s)",
									   quote_literal_cstr(sequence))));
}

/* Returns the name of the check that stands for an enum or a set. */
char *
labels_constraint_name(const CopyColumn *column)
{
	return makeObjectName(column->name, NULL, "labels");
}

static bool
has_four_byte_character(const char *text)
{
	while (*text != '\0' && pg_mblen(text) < MAX_MULTIBYTE_CHAR_LEN)
		text += pg_mblen(text);
	return *text != '\0';
}

/* Writes the check that keeps a column to the labels of an enum or a set. */
static char *
write_labels(Carrier *carrier)
{
	const Definition *type = carrier->definition;
	const CatalogQueries *catalog =
		carrier->table->metadata->product.dialect->catalog;
	const char *column = quote_identifier(carrier->column->name);
	List *literals = NIL;

	if (type->sql == NULL)
		return NULL;
	foreach_ptr(char, label,
				catalog->parse_labels
					? catalog->parse_labels(type->sql)
					: json_elements(json_parse(type->sql), "labels"))
		literals = lappend(literals, quote_literal_cstr(label));

	/*
	 * Such a type may show each character of four bytes as a question mark,
	 * unless we can see one in it.
	 */
	if (catalog->parse_labels != NULL && strchr(type->sql, '?') != NULL &&
		!has_four_byte_character(type->sql))
		column = psprintf("regexp_replace(%s, %s, '?', 'g')", column,
						  quote_literal_cstr("[\\U00010000-\\U0010FFFF]"));

	return add_constraint(
		carrier, labels_constraint_name(carrier->column),
		psprintf(strcmp(type->kind, "set") == 0
					 ? "CHECK (string_to_array(%s, ',') <@ ARRAY[%s])"
					 : "CHECK (%s IN (%s))",
				 column, join_list(literals, ", ")));
}

/*
 * Writes the trigger for ON UPDATE CURRENT_TIMESTAMP. As at the source, it
 * acts only if the row changes and the column was not given a value. A sync
 * brings the source's own stamps, so the trigger stands back for it.
 *
 * The function is PL/pgSQL in the copy's schema, so that the copy does not
 * depend on this extension. Columns of one name share it.
 */
static char *
write_stamp(Carrier *carrier)
{
	const char *name = carrier->column->name;
	const char *column = quote_identifier(name);
	char *trigger = psprintf("federate_stamp_%s", name);
	char *function;
	char *body = psprintf(
		"BEGIN\n"
		"  IF NEW.%s IS NOT DISTINCT FROM OLD.%s AND pg_catalog.record_image_ne(NEW, OLD) THEN\n"
		"    NEW.%s := pg_catalog.statement_timestamp();\n"
		"  END IF;\n"
		"  RETURN NEW;\n"
		"END",
		column, column, column);

	if (strlen(trigger) >= NAMEDATALEN)
		trigger =
			psprintf("federate_stamp_%08x", string_hash(name, NAMEDATALEN));
	function = quote_qualified_identifier(carrier->copy->into_schema, trigger);
	return psprintf(
		"CREATE OR REPLACE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql AS %s; "
		"CREATE TRIGGER %s BEFORE UPDATE ON %s FOR EACH ROW "
		"WHEN (current_setting('" SYNCING_SETTING
		"', true) IS DISTINCT FROM 'on') "
		"EXECUTE FUNCTION %s()",
		function, quote_literal_cstr(body), quote_identifier(trigger),
		carrier->table->qualified_name, function);
}

/* The kinds of definition that we can carry over. */
static const struct DefinitionKind
{
	const char *name;
	DdlWriter write;
	Stage stage;
	bool is_of_column;	/* it is left out along with its column */
	const char *option; /* of federate_copy, which can turn it off */
} kinds[] = {
	{"primary key", write_key, STAGE_KEYS},
	{"unique key", write_key, STAGE_KEYS},
	{"exclusion constraint", write_key, STAGE_KEYS},
	{"unique index", write_index, STAGE_KEYS},
	{"index", write_index, STAGE_KEYS, .option = "indexes"},
	{"not null", write_not_null, STAGE_COLUMNS, true},
	{"default", write_default, STAGE_COLUMNS, true},
	{"identity", write_identity, STAGE_COLUMNS, true},
	{"enum", write_labels, STAGE_COLUMNS, true},
	{"set", write_labels, STAGE_COLUMNS, true},
	{"on update", write_stamp, STAGE_COLUMNS, true},
	{"check", write_check, STAGE_COLUMNS},
	{"foreign key", write_foreign_key, STAGE_FOREIGN_KEYS,
	 .option = "foreign_keys"},
	{NULL, NULL, STAGE_COLUMNS},
};

/*
 * Returns true if a sync is to carry this definition to a table that it did
 * not create.
 */
static bool
concerns_new_column(const CopyTable *table, const Definition *definition,
					DdlWriter write)
{
	foreach_ptr(DefinitionPart, part, definition->parts)
	{
		const CopyColumn *column = copied_column(table, part->column);

		if (column != NULL && (column->is_new || (column->has_new_labels &&
												  write == write_labels)))
			return true;
	}
	return false;
}

/* Describes a definition whose source gave only its columns. */
static char *
describe_definition(const Definition *definition)
{
	List *columns = NIL;
	List *referenced = NIL;
	char *text;

	foreach_ptr(DefinitionPart, part, definition->parts)
	{
		columns = lappend(columns, part->column ? part->column : "...");
		if (part->argument != NULL)
			referenced = lappend(referenced, part->argument);
	}
	text = psprintf("%s (%s)",
					asc_toupper(definition->kind, strlen(definition->kind)),
					join_list(columns, ", "));
	if (definition->other_table != NULL)
		text = psprintf("%s REFERENCES %s.%s (%s) %s", text,
						definition->other_schema, definition->other_table,
						join_list(referenced, ", "),
						definition->sql ? definition->sql : "");
	return trim_copy(text, strlen(text));
}

/* Carries over the definitions of one stage, and reports those that fail. */
void
carry_definitions(Copy *copy, CopyTable *table, Stage stage)
{
	int level = pin_settings();

	foreach_ptr(Definition, definition, table->definitions)
	{
		const struct DefinitionKind *kind = kinds;
		Carrier carrier = {copy, table, definition, NULL, UNTRANSLATED};
		Definition shown = *definition;
		char *ddl;

		while (kind->name != NULL && strcmp(kind->name, definition->kind) != 0)
			kind++;
		if (definition->parts != NIL)
			carrier.column = copied_column(
				table,
				((DefinitionPart *) linitial(definition->parts))->column);
		if (kind->stage != stage ||
			(kind->is_of_column && carrier.column == NULL) ||
			(kind->option != NULL &&
			 !option_bool(table->options, kind->option)) ||
			(!table->is_new &&
			 !concerns_new_column(table, definition, kind->write)))
			continue;

		CHECK_FOR_INTERRUPTS();
		if (kind->write == NULL)
			carrier.problem = "objects of this kind are not copied";
		else if ((ddl = kind->write(&carrier)) != NULL)
			carrier.problem = attempt_sql(ddl);
		if (carrier.problem == NULL)
			continue;

		shown.name = unconstify(char *, given_name(definition));
		if (!may_see_definitions(table->remote))
			shown.text = NULL;
		else if (shown.text == NULL && shown.parts != NIL)
			shown.text = describe_definition(definition);
		report_skipped(copy, table->state.table_name, &shown, carrier.problem);
	}
	AtEOXact_GUC(true, level);
}

/*
 * Moves the sequences of a table's columns past their highest values. They
 * never move back, so it does no harm that this cannot be rolled back.
 */
void
advance_identities(const CopyTable *table)
{
	int level;
	SPITupleTable *owned;

	if (getOwnedSequences(table->relid) == NIL)
		return;
	level = pin_settings();
	run_counted(psprintf(
		"SELECT format('SELECT setval(%%s, least(max(%%I), %%s)::bigint) FROM ONLY %%s "
		"HAVING max(%%2$I) >= coalesce(pg_sequence_last_value(%%1$s), %%5$s)', "
		"seqrelid, attname, seqmax, attrelid::regclass, seqstart) "
		"FROM pg_depend JOIN pg_sequence ON seqrelid = objid AND seqincrement > 0 "
		"JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid "
		"WHERE classid = 'pg_class'::regclass AND refclassid = classid AND refobjid = %u "
		"AND atttypid IN (%u, %u, %u, %u)",
		table->relid, INT2OID, INT4OID, INT8OID, NUMERICOID));
	owned = SPI_tuptable;
	for (uint64 i = 0; i < owned->numvals; i++)
		run_counted(SPI_getvalue(owned->vals[i], owned->tupdesc, 1));
	AtEOXact_GUC(true, level);
}
