"""Spark's Thrift server through Hive's JDBC driver, both from conda-forge's pyspark."""

import dataclasses
import functools

from support import cache
from support.jdbc import JavaSource

PACKAGE = "pyspark=3.5.5"
DRIVER_JARS = ["hive-jdbc-*", "hive-service-rpc-*", "hive-common-*", "hive-serde-*"]
DRIVER_JARS += ["hive-metastore-*", "hive-shims-*", "spark-hive-thriftserver*", "libthrift-*"]
DRIVER_JARS += ["hadoop-client-*", "http*", "slf4j-api-*", "commons-lang*", "commons-logging-*"]
DRIVER_JARS += ["guava-*"]
OPENED = ["lang", "lang.invoke", "lang.reflect", "io", "net", "nio", "util", "util.concurrent"]
OPENED += ["util.concurrent.atomic", "util.regex", "math", "text", "time"]
OPENS = [f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in OPENED]
OPENS += ["--add-opens=java.sql/java.sql=ALL-UNNAMED"]
OPENS += [f"--add-opens=java.base/sun.{name}=ALL-UNNAMED" for name in ("nio.ch", "util.calendar")]


@functools.cache
def jar_folder():
    prefix = cache.conda(PACKAGE.replace("=", "-"), "--no-deps", PACKAGE)
    return next(prefix.glob("**/pyspark/jars"))


def literal(value):
    """A string for CAST or unhex, in the SQL of Hive and Spark."""
    if value is None:
        return "CAST(NULL AS string)"
    if isinstance(value, bytes):
        return f"'{value.hex()}'"
    text = str(value).replace("\\", "\\\\").replace("'", "\\'")
    return "'" + text.replace("\n", "\\n").replace("\0", "\\0") + "'"


class Spark(JavaSource):
    name = "spark"
    family = "spark"
    counts_rows = False
    capabilities = frozenset({"port", "streaming"})
    types = {
        "numeric": "decimal{}",
        "real": "float",
        "double precision": "double",
        "text": "string",
        "bytea": "binary",
        "uuid": "string",
        "timestamp": "timestamp_ntz",
        "timestamptz": "timestamp",
    }
    storage = "USING parquet"
    # With that cache, which Spark has by default, each transaction would start a JVM.
    caches_files = False
    java_flags = ["-Xmx1g", *OPENS]
    environment = {"SPARK_LOCAL_IP": JavaSource.host}

    @property
    def jars(self):
        return tuple(
            str(jar) for name in DRIVER_JARS for jar in sorted(jar_folder().glob(f"{name}.jar"))
        )

    @property
    def server_jars(self):
        return (f"{jar_folder()}/*",)

    def hive_settings(self):
        return {
            "hive.server2.thrift.bind.host": self.host,
            "hive.server2.thrift.port": self.port,
            "hive.server2.enable.doAs": "false",
            "hive.exec.scratchdir": self.folder / "scratch",
            "hive.exec.dynamic.partition.mode": "nonstrict",
            "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
        }

    def server_command(self):
        settings = {
            "spark.driver.bindAddress": self.host,
            "spark.driver.host": self.host,
            "spark.local.dir": self.folder,
            "spark.log.level": "ERROR",
            "spark.ui.enabled": "false",
            "spark.sql.warehouse.dir": self.folder / "warehouse",
            "spark.sql.shuffle.partitions": 1,
            "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
            "spark.sql.parquet.int96RebaseModeInWrite": "CORRECTED",
            # Not UTC, so that an instant which depends on the session's zone shows.
            "spark.sql.session.timeZone": "America/New_York",
            # Compiling each query would take longer than running it on such small tables.
            "spark.sql.codegen.wholeStage": "false",
            "spark.sql.codegen.factoryMode": "NO_CODEGEN",
            "spark.sql.adaptive.enabled": "false",
        }
        if not self.caches_files:
            settings["spark.sql.filesourceTableRelationCacheSize"] = 0
        hive = self.hive_settings()
        settings |= {f"spark.hadoop.{name}": value for name, value in hive.items()}
        command = ["org.apache.spark.deploy.SparkSubmit", "--master", "local[1]"]
        command += [word for item in settings.items() for word in ("--conf", "{}={}".format(*item))]
        command += ["--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"]
        return [*command, "spark-internal"]

    def url(self, database, port=None):
        return f"jdbc:hive2://{self.host}:{port or self.port}/{database or 'default'}"

    def open_database(self, name):
        self._admin.execute(f"CREATE SCHEMA {self.quote(name)}")
        return self.connect(name)

    def drop_database(self, name):
        self._admin.execute(f"DROP SCHEMA {self.quote(name)} CASCADE")

    def server_options(self, database, port=None):
        options = super().server_options(database, port)
        return options if self.caches_files else options | {"keep_connections": "true"}

    def quote(self, name):
        return "`" + name.replace("`", "``") + "`"

    def table_statements(self, table):
        """It has neither keys nor indexes."""
        [create] = super().table_statements(dataclasses.replace(table, key=(), indexes=()))
        return [f"{create} {self.storage}"]

    def insert(self, client, table):
        """The driver cannot bind every value, so they go as literals."""
        names = ", ".join(f"c{n}" for n in range(len(table.columns)))
        casts = ", ".join(
            f"unhex(c{n})" if type == "bytea" else f"CAST(c{n} AS {self.column_type(type)})"
            for n, type in enumerate(table.columns.values())
        )
        cells = ", ".join(literal(self.adapt(value)) for row in table.rows for value in row)
        client.execute(
            f"INSERT INTO {self.quote(table.name)} SELECT {casts}"
            f" FROM (SELECT stack({len(table.rows)}, {cells}) AS ({names})) given"
        )

    def series_query(self, count):
        return f"SELECT id AS n FROM range(1, {count + 1})"
