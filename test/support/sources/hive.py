"""Hive's own engine, from the jars of pyspark. See tools/hive/ServeHive.java."""

from datetime import datetime

from support.jdbc import compiled, outside_gap, without_zone
from support.sources.spark import Spark, jar_folder


class Hive(Spark):
    name = "hive"
    family = "hive"
    types = Spark.types | {"timestamp": "timestamp"}
    storage = "STORED AS ORC"
    # Hive 2 keeps a timestamp in the JVM's zone, which must not skip an hour.
    java_flags = [*Spark.java_flags, "-Duser.timezone=UTC", "-Xmx6g"]

    @property
    def server_jars(self):
        jars = f"{jar_folder()}/*"
        return (str(compiled("test/tools/hive/*.java", jars)), jars)

    def holdable(self, value):
        """Hive has no instants, and ORC lacks the last second of 1969."""
        value = outside_gap(without_zone(value))
        if isinstance(value, datetime) and (value.year, value.second) == (1969, 59):
            value = value.replace(second=58)
        return value

    def adapt(self, value):
        """Only the empty string is cast to false."""
        return "" if value is False else value

    def server_command(self):
        settings = self.hive_settings() | {
            "datanucleus.schema.autoCreateAll": "true",
            "hadoop.tmp.dir": self.folder / "hadoop",
            "hive.metastore.schema.verification": "false",
            "hive.metastore.warehouse.dir": self.folder / "warehouse",
            "hive.server2.logging.operation.enabled": "false",
            # The jars lack Calcite, and a script that starts a task as a process.
            "hive.cbo.enable": "false",
            "hive.optimize.point.lookup": "false",
            "hive.auto.convert.join": "false",
            # This is the default from Hive 3 on.
            "hive.strict.checks.cartesian.product": "false",
            # A job is polled, and each poll would otherwise take a second.
            "hive.exec.counters.pull.interval": 10,
            "hive.stats.autogather": "false",
            "mapreduce.framework.name": "local",
            "mapreduce.task.io.sort.mb": 4,
        }
        return ["ServeHive", *(f"{name}={value}" for name, value in settings.items())]
