#pragma once

#include "app/session/state.h"

namespace gpuworth {

/// The speaker's side of a talk, on standard output: each scene's notes and the next scene and, on a terminal, a line
/// with the clock.
class SpeakerConsole {
 public:
  SpeakerConsole() = default;
  SpeakerConsole(const SpeakerConsole&) = delete;
  SpeakerConsole& operator=(const SpeakerConsole&) = delete;
  ~SpeakerConsole();

  /// Once a frame.
  void update(const State& state);
  /// To standard error, clear of the clock line.
  void print_message(std::string_view message);

 private:
  void replace_clock_line(const std::string& line);

  std::string notes_;
  std::string error_;
  std::string clock_line_;
  std::optional<Seconds> start_time_;  ///< When the speaker left the first scene, or revealed a part of it.
  /// What `notes_` was formatted from.
  std::tuple<std::shared_ptr<const Presentation>, size_t, std::shared_ptr<const PresentationResults>> notes_key_;
};

}  // namespace gpuworth
