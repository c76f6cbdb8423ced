#pragma once

#include <string_view>
#include <vector>

namespace gpuworth {

/// A file that the build put inside the program, by its path in the source tree or, for a font, its name.
std::string_view embedded_file(std::string_view name);
bool is_embedded(std::string_view name);
std::vector<std::string_view> list_embedded_files(std::string_view name_prefix);

}  // namespace gpuworth
