#pragma once

#include <string>
#include <string_view>

namespace gpuworth {

std::string to_base64(std::string_view bytes);
/// Stops at the first character that is not a digit of base 64.
std::string from_base64(std::string_view text);

}  // namespace gpuworth
