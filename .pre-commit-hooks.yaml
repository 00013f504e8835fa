- id: syclcheck
  name: syclcheck
  description: Check SYCL C++. Builds syclcheck on first use, which needs Rust.
  # pre-commit's own Rust support can't install from a workspace.
  language: python
  entry: syclcheck check --force-exclude
  types: [c++]
  # One process, so that a header's finding is printed once.
  require_serial: true
  # pre-commit shows only the output of a hook that fails, and a warning is no failure.
  verbose: true

- id: syclcheck-system
  name: syclcheck
  description: Check SYCL C++ with the syclcheck on PATH.
  language: system
  entry: syclcheck check --force-exclude
  types: [c++]
  require_serial: true
  verbose: true
