/*-------------------------------------------------------------------------
 *
 * user_sql.c
 *	  What must be known of a user's statement before it is sent.
 *
 * The statement is judged by its keywords alone.  That keeps an honest user
 * from losing the transaction by accident, but is no security barrier: a stored
 * procedure can do what it likes.  The rights of the remote login are the
 * barrier.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "command/user_sql.h"
#include "common/sql_lexer.h"
#include "miscadmin.h"

#define READING_VERBS  "DESC DESCRIBE EXPLAIN SELECT SHOW TABLE VALUES WITH"
#define CHANGING_VERBS "DELETE INSERT MERGE REPLACE UPDATE UPSERT"
#define DEFINING_VERBS \
	"ALTER CHECK COMMENT CREATE DROP FLUSH GRANT OPTIMIZE RENAME " \
	"REPAIR REVOKE TRUNCATE"

/* One statement, without the semicolons and comments that follow it. */
typedef struct UserSql
{
	int lexicon;
	const char *start;
	const char *end;
	Token verb;
	Token object; /* what follows the verb */
} UserSql;

/* Returns the next token.  A statement can be long, so this may be canceled. */
static Token
next_token(Token token, const UserSql *sql)
{
	CHECK_FOR_INTERRUPTS();
	return token_after(token, sql->lexicon);
}

#define foreach_token(token, sql) \
	for (Token token = token_at((sql)->start, (sql)->lexicon); \
		 token.start < (sql)->end; token = next_token(token, sql))

/* Finds keywords, but not columns, variables or functions named like them. */
static bool
has_keyword(const UserSql *sql, const char *words)
{
	bool qualified = false;

	foreach_token(token, sql)
	{
		if (!qualified && token_is_one_of(token, words) &&
			!token_is_mark(token_after(token, sql->lexicon), '('))
			return true;
		qualified = token_is_mark(token, '.') || token_is_mark(token, '@');
	}
	return false;
}

static bool
has_word(const UserSql *sql, const char *words)
{
	foreach_token(token, sql)
	{
		if (token_is_one_of(token, words))
			return true;
	}
	return false;
}

/* Procedural code that is run at once */
static bool
is_anonymous_block(const UserSql *sql)
{
	return token_is_one_of(sql->verb, "BEGIN DECLARE") &&
		   has_word(sql, "END") && !token_is_mark(sql->object, ';') &&
		   !token_is_one_of(sql->object, "DEFERRED EXCLUSIVE IMMEDIATE "
										 "ISOLATION READ TRANSACTION WORK");
}

/* Whether semicolons are part of the statement. */
static bool
is_compound(const UserSql *sql)
{
	return is_anonymous_block(sql) ||
		   (token_is_one_of(sql->verb, "ALTER CREATE") &&
			has_word(sql, "END") &&
			has_word(sql,
					 "EVENT FUNCTION PACKAGE PROC PROCEDURE TRIGGER TYPE"));
}

/* Cuts off what follows the statement, where there must be no other. */
static void
find_end(UserSql *sql)
{
	bool keep_semicolon = (sql->lexicon & LEX_KEEP_SEMICOLON) != 0;
	const char *end = sql->start;
	bool ended = false;
	int depth = 0;

	foreach_token(token, sql)
	{
		bool ends = depth <= 0 && token_is_mark(token, ';');

		if (ended && !ends)
			ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
					errmsg("cannot send multiple statements in one call"),
					errhint("Call the function once for each statement."));
		if (!ended && (!ends || keep_semicolon))
			end = token.start + token.length;
		ended = ends;
		depth += token_is_mark(token, '(') - token_is_mark(token, ')');
	}
	sql->end = end;
}

static UserSql
read_statement(const char *text, const Syntax *syntax)
{
	int lexicon = syntax_lexicon(syntax);
	UserSql sql = {lexicon, text, text + strlen(text), token_at(text, lexicon)};

	while (token_is_mark(sql.verb, '('))
		sql.verb = token_after(sql.verb, lexicon);
	if (sql.verb.kind == TOKEN_END || token_is_mark(sql.verb, ';'))
		ereport(ERROR, errcode(ERRCODE_SYNTAX_ERROR),
				errmsg("the remote statement is empty"));
	sql.object = token_after(sql.verb, lexicon);
	if (!is_compound(&sql))
		find_end(&sql);
	return sql;
}

static bool
controls_transaction(const UserSql *sql)
{
	if (is_anonymous_block(sql))
		return has_keyword(sql, "COMMIT ROLLBACK TRAN TRANSACTION");
	if (token_is_one_of(sql->verb, "PREPARE SAVE START"))
		return token_is_one_of(sql->object, "TRAN TRANSACTION");
	if (token_is_one_of(sql->verb, "SET"))
		return has_word(sql, "autocommit completion_type implicit_transactions "
							 "TRANSACTION");
	if (token_is_one_of(sql->verb, "LOCK UNLOCK"))
		return token_is_one_of(sql->object, "TABLES") ||
			   has_keyword(sql, "READ WRITE");
	return token_is_one_of(
		sql->verb, "ABORT BEGIN COMMIT END RELEASE ROLLBACK SAVEPOINT XA");
}

/* These are chosen at login, and no set-up statement would bring them back. */
static bool
changes_login(const UserSql *sql)
{
	if (token_is_one_of(sql->verb, "SET"))
		return token_is_one_of(sql->object, "CHARACTER") ||
			   has_keyword(sql, "AUTHORIZATION CHARSET NAMES ROLE") ||
			   has_word(sql, "character_set_client character_set_connection "
							 "character_set_results client_encoding "
							 "collation_connection");
	return token_is_one_of(sql->verb, "USE");
}

static void
refuse_control(const UserSql *sql)
{
	if (controls_transaction(sql))
		ereport(ERROR, errcode(ERRCODE_INVALID_TRANSACTION_TERMINATION),
				errmsg("cannot send a transaction control statement to a "
					   "foreign server"),
				errdetail("The remote transaction follows the local one."),
				errhint("Use BEGIN, COMMIT, ROLLBACK and SAVEPOINT locally."));
	if (changes_login(sql))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot change the database, role or character set of a "
					   "connection to a foreign server"),
				errdetail("Foreign tables use the same connection."));
}

static bool
only_reads(const UserSql *sql)
{
	if (token_is_one_of(sql->verb, "DESC DESCRIBE EXPLAIN SHOW") &&
		!has_word(sql, "ANALYZE"))
		return true;
	if (token_is_one_of(sql->verb, "PRAGMA"))
		return memchr(sql->start, '=', sql->end - sql->start) == NULL;
	return token_is_one_of(sql->verb, READING_VERBS) &&
		   !has_keyword(sql, "DELETE INSERT INTO UPDATE");
}

/* What a definition is about, as in CREATE OR REPLACE TEMPORARY TABLE. */
static Token
defined_object(const UserSql *sql)
{
	Token token = sql->object;

	while (token_is_one_of(token, "OR REPLACE"))
		token = token_after(token, sql->lexicon);
	return token;
}

static bool
needs_own_transaction(const UserSql *sql, const SessionRules *session)
{
	if (token_is_one_of(sql->verb, "VACUUM"))
		return true;
	if (session->ddl_commits && token_is_one_of(sql->verb, "ANALYZE"))
		return has_word(sql, "TABLE");
	if (session->ddl_commits)
		return token_is_one_of(sql->verb, DEFINING_VERBS) &&
			   !token_is_one_of(defined_object(sql),
								"PREPARE SESSION TEMPORARY");
	if (token_is_one_of(sql->verb, "CREATE DROP REINDEX") &&
		token_is_one_of(sql->object, "DATABASE TABLESPACE"))
		return true;
	if (token_is_one_of(sql->verb, "ALTER REINDEX") &&
		token_is_one_of(sql->object, "SYSTEM"))
		return true;
	return token_is_one_of(sql->verb, "CREATE DROP REINDEX") &&
		   has_word(sql, "INDEX TABLE") && has_word(sql, "CONCURRENTLY");
}

static int
parameter_index(Token token, int nparams)
{
	long number = strtol(token.start + 1, NULL, 10);

	if (number < 1 || number > nparams)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_PARAMETER),
				errmsg("there is no parameter %.*s", token.length, token.start),
				errdetail_plural("%d parameter was given.",
								 "%d parameters were given.", nparams,
								 nparams));
	return (int) number - 1;
}

/*
 * Returns the text with a literal for each $n, or with ? if there are none, and
 * lists the parameters in order.
 */
static char *
find_parameters(const UserSql *sql, int nparams, char **literals,
				List **parameters)
{
	const char *copied = sql->start;
	StringInfoData text;

	initStringInfo(&text);
	foreach_token(token, sql)
	{
		if (token.kind != TOKEN_PARAMETER)
			continue;
		*parameters = lappend_int(*parameters, parameter_index(token, nparams));
		appendBinaryStringInfo(&text, copied, (int) (token.start - copied));
		appendStringInfoString(
			&text, literals != NULL ? literals[llast_int(*parameters)] : "?");
		copied = token.start + token.length;
	}
	appendBinaryStringInfo(&text, copied, (int) (sql->end - copied));
	return text.data;
}

static char *
bind_parameters(const UserSql *sql, bool numbered, int nparams, char **literals,
				List **parameters)
{
	char *unchanged = pnstrdup(sql->start, sql->end - sql->start);
	char *rewritten;

	*parameters = NIL;

	/* In a definition, $1 belongs to the thing defined. */
	if (nparams == 0 && token_is_one_of(sql->verb, "ALTER CREATE PREPARE"))
		return unchanged;

	rewritten = find_parameters(sql, nparams, literals, parameters);
	if (nparams > 0 && !list_member_int(*parameters, nparams - 1))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("the remote statement does not use parameter $%d", nparams),
			errhint("Write $1, $2 and so on where the values belong, "
					"outside any quotes."));
	if (literals != NULL)
	{
		*parameters = NIL;
		return rewritten;
	}
	if (!numbered)
		return rewritten;

	*parameters = NIL;
	for (int i = 0; i < nparams; i++)
		*parameters = lappend_int(*parameters, i);
	return unchanged;
}

Request
user_request(const char *text, const Dialect *dialect, bool numbered_parameters,
			 int nparams, char **literals, List **parameters)
{
	UserSql sql = read_statement(text, dialect->syntax);
	Request request = {.statement.kind = STATEMENT_USER};

	refuse_control(&sql);
	request.statement.sql = bind_parameters(&sql, numbered_parameters, nparams,
											literals, parameters);
	request.writes = !only_reads(&sql);
	request.keeps_session =
		(!request.writes || token_is_one_of(sql.verb, CHANGING_VERBS)) &&
		!has_word(&sql, "set_config");
	request.outside_transaction = needs_own_transaction(&sql, dialect->session);
	return request;
}

/* A change may follow a WITH clause, but FOR UPDATE is none. */
static bool
is_change(const UserSql *sql)
{
	int depth = 0;

	if (!token_is_one_of(sql->verb, "WITH"))
		return token_is_one_of(sql->verb, CHANGING_VERBS);

	foreach_token(token, sql)
	{
		depth += token_is_mark(token, '(') - token_is_mark(token, ')');
		if (depth == 0 &&
			token_is_one_of(token, "FROM SELECT TABLE VALUES " CHANGING_VERBS))
			return token_is_one_of(token, CHANGING_VERBS);
	}
	return false;
}

bool
changes_rows(const char *text, const Dialect *dialect)
{
	UserSql sql = read_statement(text, dialect->syntax);

	return is_change(&sql);
}

bool
returns_nothing(const char *text, const Dialect *dialect)
{
	UserSql sql = read_statement(text, dialect->syntax);

	if (is_change(&sql))
		return !has_word(&sql, "OUTPUT RETURN RETURNING");
	return token_is_one_of(
		sql.verb, "ALTER COMMENT CREATE DROP GRANT RENAME REVOKE TRUNCATE");
}

void
check_is_subquery(const char *text, const Dialect *dialect)
{
	UserSql sql = read_statement(text, dialect->syntax);
	List *parameters = NIL;

	/* Some sources let a query begin with its FROM clause. */
	if (!token_is_one_of(sql.verb, "FROM SELECT TABLE VALUES WITH"))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_TABLE_DEFINITION),
			errmsg("the query of a foreign table must be a SELECT"),
			errhint(
				"Use federate_query or federate_execute for other statements."));
	(void) find_parameters(&sql, 0, NULL, &parameters);
}
