# Every cargo command selects the whole workspace, so that they all share one build.
.PHONY: run test test-long lint format generate bench-gateway bench-fairness bench-scale

run:
	@scripts/run.sh

test:
	@scripts/test.sh

test-long:
	@BULKHEAD_TEST_LONG=1 scripts/test.sh

lint:
	@scripts/test.sh lint

format:
	@scripts/setup.sh console
	cargo fmt --all
	npm --prefix ui run format

generate:
	@scripts/setup.sh console
	cargo build --workspace --bins
	npm --prefix ui run generate

bench-fairness:
	@scripts/setup.sh server
	cargo test --workspace --bench fairness

bench-gateway:
	@scripts/setup.sh server
	cargo bench --workspace --bench gateway

bench-scale:
	@scripts/setup.sh server
	cargo test --workspace --bench scale
