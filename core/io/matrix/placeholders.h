#pragma once

#include <string_view>

/// What programs write where they have no number. Taking it for a comment or a header would drop a row unseen.
namespace gpuworth {

/// Whether the `#` that `rest` starts with begins a spreadsheet's #N/A or #####, in any language, and not a comment.
[[gnu::cold]] bool begins_error_value(std::string_view before, std::string_view rest);

/// Whether a cell is such an error, R's NA, the stars of a Fortran overflow, or the like.
bool is_placeholder(std::string_view cell);

}  // namespace gpuworth
