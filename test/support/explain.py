"""What EXPLAIN says was sent to the sources, and what came back."""

import json


def _walk(node):
    yield node
    for child in node.get("Plans", []):
        yield from _walk(child)


class Plan:
    def __init__(self, document):
        self.nodes = list(_walk(document["Plan"]))
        self.node_types = [node["Node Type"] for node in self.nodes]
        self.remote_sql = self._all("Remote SQL")
        self.batched_sql = self._all("Batched SQL")
        self.kept_local = [reason for reasons in self._all("Kept Local") for reason in reasons]
        self.remote_statements = sum(self._all("Remote Statements"))
        self.remote_rows = sum(self._all("Remote Rows"))

    def _all(self, key):
        return [node[key] for node in self.nodes if key in node]

    def __repr__(self):
        shown = ("node_types", "remote_sql", "kept_local", "remote_rows")
        return json.dumps({name: getattr(self, name) for name in shown}, ensure_ascii=False)
