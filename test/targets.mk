# Tests, linters and the demo.  docs/testing.md describes them.

# Debian's own Python, for which its python3-* packages are installed.
TEST_PYTHON = PYTHONPATH=test PG_CONFIG='$(PG_CONFIG)' /usr/bin/python3
PYTEST = WERROR=-Werror ASSERTIONS=$(ASSERTIONS) $(TEST_PYTHON) -m pytest -q $(PYTEST_FLAGS)

SOURCES = default
JOBS = 3
ASSERTIONS = yes
OTHER_VERSIONS = 16 17 18
QUERIES = 100000
SEED = $(shell date +%s)
HTTP_ARROW_TESTS = test/clickhouse test/arrow test/passthrough test/catalog/test_import.py \
	test/connection/test_connecting.py test/connection/test_interrupts.py \
	test/differential/test_values.py test/differential/test_filters.py \
	test/differential/test_aggregates.py test/differential/test_joins.py \
	test/rights/test_text.py test/writes/test_insert.py test/writes/test_change.py
# The rest of the suite takes names to be in lower case, or a dialect for granted.
UNKNOWN_TESTS = test/dialects/test_rules.py test/catalog/test_import.py \
	test/differential test/fuzz test/values test/writes test/transactions \
	test/passthrough

# Each query on Hive is a MapReduce job.
HIVE_TESTS = test/dialects/test_rules.py test/differential/test_values.py \
	test/differential/test_filters.py test/differential/test_aggregates.py \
	test/differential/test_joins.py test/differential/test_sorts.py \
	test/differential/test_functions.py

.PHONY: test-packages test test-http-arrow test-all test-sanitizers test-assertions
.PHONY: lint print-cppflags conformance fuzz demo

test-packages:
	@test/tools/install-packages

test: test-packages
	$(PYTEST) -n $(JOBS) --sources=$(SOURCES)

# What make test cannot reach with its sources: the HTTP, ClickHouse and ADBC code.
test-http-arrow:
	@test/tools/install-packages test-http-arrow
	$(PYTEST) -n $(JOBS) --sources=clickhouse,chdb,duckdb,flightsql $(HTTP_ARROW_TESTS)

# The parts can run side by side, with make -j.  The longest comes first.
VERSION_PARTS = $(OTHER_VERSIONS:%=test-postgresql-%)
PARTS = test-sources test-unknown test-hive test-releases test-pooled test-doris $(VERSION_PARTS)
.PHONY: test-all-packages $(PARTS)

test-all: $(PARTS)
$(PARTS): test-all-packages

test-all-packages:
	@test/tools/install-packages test-all

test-sources:
	$(PYTEST) --sources=all --slow

test-unknown:
	$(PYTEST) --sources=unknown $(UNKNOWN_TESTS)

test-hive:
	$(PYTEST) --sources=hive -k 'not en_US' $(HIVE_TESTS)

test-releases:
	$(PYTEST) --sources=releases test/differential test/fuzz

test-pooled:
	$(PYTEST) --sources=pooled

test-doris:
	$(PYTEST) --sources=doris_stand_ins

$(VERSION_PARTS): test-postgresql-%:
	pg_config=$$($(TEST_PYTHON) -m tools.pg_config $*) && $(MAKE) test PG_CONFIG="$$pg_config"

test-sanitizers: test-packages
	SANITIZE=address,undefined $(PYTEST) --sources=$(SOURCES)

test-assertions:
	@test/tools/install-packages test-assertions
	pg_config=$$($(TEST_PYTHON) -m tools.pg_config assertions) && $(MAKE) test PG_CONFIG="$$pg_config"

lint:
	@test/tools/install-packages lint
	@$(TEST_PYTHON) -m tools.lint $(FILES)

print-cppflags:
	$(info $(CPPFLAGS) $(foreach name,$(DRIVERS) $(HOSTED),$($(name)_CFLAGS)))

# USER, PASSWORD, SCHEMA and OPTIONS reach the suite through the environment.
conformance: test-packages
	$(if $(URL),,$(error usage: make conformance URL=mysql://host/database USER=... PASSWORD=...))
	$(PYTEST) --time-limit=0 --url="$$URL" test/differential test/fuzz

fuzz: test-packages
	$(PYTEST) -s --time-limit=0 --sources=$(SOURCES) \
		--fuzz-queries=$(QUERIES) --fuzz-seed=$(SEED) test/fuzz

demo: test-packages
	@$(TEST_PYTHON) -m demo
