#pragma once

#include "core/results/result.h"

namespace gpuworth {

/// For a report on the user's own files: removes their values, pixels and cell text. File names, shapes and times
/// remain, and so does all of a sweep's other sizes, whose inputs are generated.
Report redact_user_data(Report report);

}  // namespace gpuworth
