#pragma once

#include "app/cli/arguments.h"

namespace gpuworth {

/// Builds the files of --plugin, and returns `registry` with their operations. If `arguments` state no problem, the
/// first of those operations becomes it. Throws `InputError` or `Cancelled`.
BackendRegistry add_plugins(Arguments& arguments, BackendRegistry registry);

}  // namespace gpuworth
