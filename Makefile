# Thin wrappers over the presets in CMakePresets.json.
.PHONY: all demo package package-aarch64 test test-conda soak lint format bench fuzz clean

all:
	@scripts/install-packages build
	cmake --preset release
	cmake --build --preset release

# It leaves out the collectors for other CPUs.
demo:
	@scripts/install-packages build
	cmake --preset release
	cmake --build --preset release --target sonde
	$(CXX) -std=c++20 -O2 -g -pthread examples/word_count.cpp -o build/word_count
	build/bin/sonde record --quiet --force -o build/demo.sonde build/word_count
	build/bin/sonde report build/demo.sonde

package:
	@scripts/install-packages build package
	cmake --preset release
	cmake --build --preset release --target package

package-aarch64:
	@scripts/install-packages build package
	scripts/aarch64-sysroot build-aarch64/sysroot
	cmake --preset aarch64
	cmake --build --preset aarch64 --target package

test:
	@scripts/install-packages build package test
	cmake --preset release
	cmake --build --preset tests
	ctest --preset release

test-conda:
	@scripts/install-packages build test
	cmake --preset release
	cmake --build --preset release
	/usr/bin/python3 -m pytest --quiet -m "conda and not alone" --numprocesses auto
	/usr/bin/python3 -m pytest --quiet -m "conda and alone"

soak:
	@scripts/install-packages build soak
	cmake --preset release
	cmake --build --preset release
	/usr/bin/python3 -B tests/soak/run.py $(SOAK)

lint:
	@scripts/install-packages build test lint
	scripts/lint

format:
	@scripts/install-packages build lint
	scripts/lint --fix

bench:
	@scripts/install-packages build test bench
	cmake --preset release
	cmake --build --preset tests
	/usr/bin/python3 bench/run.py $(TOPICS)

fuzz:
	@scripts/install-packages build test
	cmake --preset fuzz
	cmake --build --preset fuzz

clean:
	rm -rf build build-aarch64 build-fuzz
