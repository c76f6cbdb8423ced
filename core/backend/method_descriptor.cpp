#include "core/backend/method_descriptor.h"

#include <algorithm>

#include "core/base/error.h"

namespace gpuworth {
namespace {

constexpr std::string_view user_namespace = "user";

}  // namespace

const KernelVariant* MethodDescriptor::find_variant(std::string_view text) const {
  const KernelVariant* longest_match = nullptr;
  for (const KernelVariant& variant : variants) {
    if (text.starts_with(variant.name) &&
        (longest_match == nullptr || variant.name.size() > longest_match->name.size()))
      longest_match = &variant;
  }
  return longest_match;
}

std::string make_user_method_id(std::string_view name) { return fmt::format("{}/{}", user_namespace, name); }

bool is_user_method_id(std::string_view id) { return get_backend_name(id) == user_namespace; }

MethodConfig parse_method_config(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return {std::string(text)};
  return {std::string(text.substr(0, colon)),
          parse_enum("a transfer mode", text.substr(colon + 1), Transfer::pipelined)};
}

std::string to_string(const MethodConfig& config) {
  const bool has_no_mode = config.transfer == Transfer::automatic || config.transfer == Transfer::none;
  return has_no_mode ? config.method : fmt::format("{}:{}", config.method, name_of(config.transfer));
}

bool contains_method(const std::vector<MethodConfig>& configs, const MethodConfig& config) {
  return std::ranges::any_of(configs, [&](const MethodConfig& other) {
    return other.method == config.method &&
           (config.transfer == Transfer::automatic || config.transfer == other.transfer);
  });
}

}  // namespace gpuworth
