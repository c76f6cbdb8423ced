#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace gpuworth {

/// An enum takes part by overloading `names_of` with its users' spellings, in declaration order.
template <class Enum>
concept NamedEnum = requires { names_of(Enum{}); };

template <class... Text>
constexpr auto name_list(const Text&... names) {
  return std::array{std::string_view{names}...};
}

template <NamedEnum Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value).at(static_cast<size_t>(value));
}

template <NamedEnum Enum>
constexpr std::optional<Enum> enum_named(std::string_view name) {
  const auto names = names_of(Enum{});
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace gpuworth
