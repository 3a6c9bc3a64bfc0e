/*-------------------------------------------------------------------------
 *
 * others.c
 *	  The names that other programs give to their options.
 *
 * People paste the connection string of their application, and the options of the
 * wrapper that they used before.  We translate what matters, pass over what only
 * concerns a client, and answer the rest with a hint to our own option.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include "options/private.h"

/*
 * These parameters are those of the client libraries for Go, Node.js, Python
 * and Ruby.  They count where the source's own UrlForm has no rule.
 */
const UrlRule client_url_rules[] = {
	{"ssl_disabled", "true", "sslmode", "disable"},
	{"ssl_verify_identity", "true", "sslmode", "verify-full"},
	{"ssl_verify_cert", "true", "sslmode", "verify-ca"},
	{"sslaccept", "strict", "sslmode", "verify-full"},
	{"sslaccept", "accept_invalid_certs", "sslmode", "require"},
	{"ssl_mode", "disabled", "sslmode", "disable"},
	{"ssl_mode", "preferred", "sslmode", "prefer"},
	{"ssl_mode", "required", "sslmode", "require"},
	{"ssl_mode", "verify_ca", "sslmode", "verify-ca"},
	{"ssl_mode", "verify_identity", "sslmode", "verify-full"},
	{"ssl", "true", "sslmode", "verify-full"},
	{"ssl", "false", "sslmode", "disable"},
	{"ssl", "require", "sslmode", "require"},
	{"ssl", "no-verify", "sslmode", "require"},
	{"ssl", "{\"rejectUnauthorized\":true}", "sslmode", "verify-full"},
	{"ssl", "{\"rejectUnauthorized\":false}", "sslmode", "require"},
	{"tls", "true", "sslmode", "verify-full"},
	{"tls", "false", "sslmode", "disable"},
	{"tls", "skip-verify", "sslmode", "require"},
	{"tls", "preferred", "sslmode", "prefer"},
	{"ssl_ca", NULL, "sslrootcert", "$1"},
	{"ssl-ca", NULL, "sslrootcert", "$1"},
	{"sslca", NULL, "sslrootcert", "$1"},
	{"ssl_cert", NULL, "sslcert", "$1"},
	{"ssl-cert", NULL, "sslcert", "$1"},
	{"ssl_key", NULL, "sslkey", "$1"},
	{"ssl-key", NULL, "sslkey", "$1"},
	{"database", NULL, "dbname", "$1"},
	{"keepalives", NULL, "connection_keepalive", "$1"},
	{"gssencmode", "require", NULL, "Encrypt with sslmode instead."},
	{"gssencmode", "prefer", ""},
	{"gssencmode", "disable", ""},
	{NULL},
};

/*
 * Returns true for a URL parameter that says how a client pools connections,
 * names itself, or shows values to its program.  No answer depends on those.
 */
bool
is_client_parameter(const char *name)
{
	static const char *const names[] = {
		"allowNativePasswords",
		"allowPublicKeyRetrieval",
		"application_name",
		"autocommit",
		"autoReconnect",
		"binary_prefix",
		"characterEncoding",
		"charset",
		"client_encoding",
		"collation",
		"connection_limit",
		"connectionLimit",
		"dateStrings",
		"encoding",
		"fallback_application_name",
		"interpolateParams",
		"keepalives_count",
		"keepalives_idle",
		"keepalives_interval",
		"loc",
		"local_infile",
		"multipleStatements",
		"multiStatements",
		"parseTime",
		"pgbouncer",
		"pool",
		"pool_max_conns",
		"pool_min_conns",
		"pool_timeout",
		"prepared_statements",
		"read_timeout",
		"readTimeout",
		"reconnect",
		"socket_timeout",
		"sslnegotiation",
		"sslsni",
		"statement_cache_size",
		"tcp_user_timeout",
		"timeout",
		"timezone",
		"use_unicode",
		"useUnicode",
		"write_timeout",
		"writeTimeout",
	};

	for (size_t i = 0; i < lengthof(names); i++)
	{
		if (pg_strcasecmp(names[i], name) == 0)
			return true;
	}
	return false;
}

#define USE(option)	 "Use the option \"" option "\"."
#define DROP(reason) "Leave it out: " reason "."

/*
 * Returns what to do about an option of mysql_fdw or postgres_fdw that we lack
 * in these places, or NULL if it is none.
 */
const char *
peer_option_hint(const char *name, int places)
{
	static const struct
	{
		const char *names; /* with a space on both sides of each */
		const char *hint;
	} hints[] = {
		{" ssl_ca ssl_capath ", USE("sslrootcert")},
		{" ssl_cert ", USE("sslcert")},
		{" ssl_key ", USE("sslkey")},
		{" requiressl ", USE("sslmode")},
		{" hostaddr ", USE("host")},
		{" keepalives ", USE("connection_keepalive")},
		{" passfile ", "Use the option \"password_file\" of the user mapping."},
		{" service mysql_default_file ",
		 "Give the address in the option \"url\", and the login in the user mapping."},
		{" init_command options ",
		 "Use the option \"session_settings\", as in 'name=value, name=value'."},
		{" extensions ",
		 "Leave it out: functions on an extension's types are sent. Declare any other with federate_map_function()."},
		{" use_remote_estimate fdw_startup_cost fdw_tuple_cost analyze_sampling ",
		 DROP(
			 "an import records the source's estimates, and ANALYZE samples there")},
		{" character_set client_encoding sql_mode ",
		 DROP("it is fixed, so that answers are exact")},
		{" reconnect ",
		 DROP("a lost connection is replaced between transactions")},
		{" max_blob_size ", DROP("values are never cut")},
		{" parallel_commit parallel_abort ",
		 DROP("the option \"atomic_commit\" decides how sources commit")},
		{" import_default import_generated ",
		 DROP("the source fills in what an INSERT leaves out")},
		{" import_enum_as_text ",
		 DROP("the option \"type_mapping\" chooses types")},
		{" import_collate ", DROP("text compares under the local collation")},
		{" application_name fallback_application_name ",
		 DROP("connections are named federate_fdw")},
		{" keepalives_idle keepalives_interval keepalives_count tcp_user_timeout ",
		 "Use the options \"connection_keepalive\" and \"query_timeout\"."},
		{" secure_auth require_auth use_scram_passthrough gssencmode krbsrvname gsslib"
		 " gssdelegation requirepeer ",
		 DROP(
			 "the login uses the user mapping's password, or the option \"sslcert\"")},
		{" ssl_cipher sslcompression sslcrl sslcrldir sslsni sslpassword sslcertmode"
		 " sslnegotiation ssl_min_protocol_version ssl_max_protocol_version ",
		 DROP(
			 "TLS is set by \"sslmode\", \"sslrootcert\", \"sslcert\" and \"sslkey\"")},
		{" load_balance_hosts ", DROP("the hosts are tried in turn")},
	};
	const char *word = psprintf(" %s ", name);

	if (strcmp(name, "dbname") == 0 && (places & ON_TABLE))
		return USE("schema_name");
	for (size_t i = 0; i < lengthof(hints); i++)
	{
		if (strstr(hints[i].names, word) != NULL)
			return hints[i].hint;
	}
	return NULL;
}
