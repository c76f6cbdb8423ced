#include "app/cli/app.h"
#include "backends/registry/builtin_registry.h"

int main(int argc, char** argv) { return gpuworth::run_app(argc, argv, gpuworth::make_builtin_registry()); }
