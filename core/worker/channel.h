#pragma once

#include <optional>
#include <string>

#include "core/base/file.h"
#include "core/base/units.h"

namespace gpuworth {

/// One end of a socket that carries whole messages.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  /// False if the other end has gone.
  bool send(std::string_view message) const;
  /// Nothing if the other end has gone.
  [[nodiscard]] std::optional<std::string> receive() const;
  /// Whether `receive` has something to say within `timeout`.
  [[nodiscard]] bool wait(std::chrono::milliseconds timeout) const;
  void wait_for_hang_up() const;

 private:
  Descriptor socket_;
};

}  // namespace gpuworth
