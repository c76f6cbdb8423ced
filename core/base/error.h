#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "core/base/enum_names.h"

namespace gpuworth {

/// How a method fared on a problem. Only `ok` is ranked.
enum class Status { ok, wrong, unsupported, unavailable, failed, timeout };
constexpr auto names_of(Status /*tag*/) {
  return name_list("ok", "wrong", "unsupported", "unavailable", "failed", "timeout");
}

/// Whether the method went wrong, rather than having no chance to run.
constexpr bool is_fault(Status status) { return status == Status::wrong || status == Status::failed; }

/// A file, size or option is at fault.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

/// Most likely, the operation is a plugin's, and `--plugin` was not given.
class UnknownOperationError : public InputError {
 public:
  using InputError::InputError;
};

/// One of the enum's names, up to that of `last`. Throws `InputError` for any other, naming `what`.
template <NamedEnum Enum>
Enum parse_enum(std::string_view what, std::string_view text, Enum last) {
  const auto value = enum_named<Enum>(text);
  if (value && *value <= last) return *value;
  std::string names(name_of(Enum{}));
  for (size_t i = 1; i <= static_cast<size_t>(last); ++i) names.append(", ").append(names_of(Enum{})[i]);
  throw InputError("{} is one of {}, not '{}'", what, names, text);
}

/// A method has no answer to give. It becomes that method's result row.
class MethodError : public std::runtime_error {
 public:
  template <class... Args>
  MethodError(Status status, fmt::format_string<Args...> reason, Args&&... args)
      : std::runtime_error(fmt::format(reason, std::forward<Args>(args)...)), status_(status) {}

  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

/// The backend stays unusable until the process ends. A worker is replaced; the library tells its caller.
class ProcessRestartError : public MethodError {
 public:
  explicit ProcessRestartError(std::string_view reason) : MethodError(Status::failed, "{}", reason) {}
};

/// The user moved on, or pressed Ctrl-C.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("interrupted") {}
};

}  // namespace gpuworth
