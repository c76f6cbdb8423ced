#include "app/cli/app.h"
#include "backends/registry/builtin_registry.h"
#include "tests/extension/extension.h"

int main(int argc, char** argv) {
  using namespace gpuworth;
  BackendRegistry registry = make_builtin_registry();
  registry.add_backend(extension::describe_emulator_backend());
  extension::register_brightness(registry);
  extension::register_drift(registry);
  return run_app(argc, argv, registry);
}
