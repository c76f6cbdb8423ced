#include "app/cli/app.h"
#include "backends/registry/builtin_registry.h"
#include "tests/support/faulty_backend.h"

int main(int argc, char** argv) {
  auto registry = gpuworth::make_builtin_registry();
  registry.add_backend(gpuworth::describe_faulty_backend());
  return gpuworth::run_app(argc, argv, registry);
}
