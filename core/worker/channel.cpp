#include "core/worker/channel.h"

#include <poll.h>
#include <sys/socket.h>

namespace gpuworth {
namespace {

/// Repeats `move`, a send or a receive, until all the bytes have gone through.
template <class Byte, class Move>
bool move_all(std::span<Byte> bytes, Move move) {
  while (!bytes.empty()) {
    const ssize_t count = move(bytes);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

}  // namespace

bool Channel::send(std::string_view message) const {
  const auto size = static_cast<uint32_t>(message.size());
  const std::string framed = std::string(as_text(std::as_bytes(std::span(&size, 1)))).append(message);
  return move_all(std::span(framed),
                  [&](auto rest) { return ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL); });
}

std::optional<std::string> Channel::receive() const {
  const auto take = [&](auto rest) { return recv(socket_.get(), rest.data(), rest.size(), 0); };
  uint32_t size = 0;
  if (!move_all(std::span<std::byte>(std::as_writable_bytes(std::span(&size, 1))), take)) return std::nullopt;
  std::string message(size, '\0');
  if (!move_all(std::span(message), take)) return std::nullopt;
  return message;
}

bool Channel::wait(std::chrono::milliseconds timeout) const {
  pollfd watch{socket_.get(), POLLIN, 0};
  return poll(&watch, 1, static_cast<int>(timeout.count())) > 0;
}

void Channel::wait_for_hang_up() const {
  pollfd watch{socket_.get(), POLLRDHUP, 0};
  while (poll(&watch, 1, -1) <= 0) {
  }
}

}  // namespace gpuworth
