#include "app/cli/terminal/speaker_console.h"

#include <fmt/chrono.h>
#include <unistd.h>

#include "app/cli/terminal/terminal.h"
#include "app/session/scene_source.h"
#include "app/session/scene_text.h"

namespace gpuworth {
namespace {

/// Unlike `print`, it never throws: a closed terminal must not end the talk.
void write_to_speaker(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

std::string format_clock_line(const State& state, Seconds elapsed_time) {
  const auto seconds = static_cast<int64_t>(elapsed_time.count());
  std::string line =
      fmt::format("{}:{:02} elapsed · {:%H:%M}", seconds / 60, seconds % 60, fmt::localtime(std::time(nullptr)));
  const size_t bullet_count = state.presentation->scenes.at(state.scene_index).slide.bullets.size();
  if (state.visible_bullet_count < bullet_count)
    line += fmt::format(" · {} to come", format_count(bullet_count - state.visible_bullet_count, "bullet"));
  if (state.hides_times) line += " · times hidden";
  if (state.is_blank) line += " · BLANK";
  if (state.is_measuring_presentation())
    line += fmt::format(" · {}% measured", static_cast<int>(100 * state.presentation_results->progress));
  return line;
}

}  // namespace

SpeakerConsole::~SpeakerConsole() { replace_clock_line(""); }

void SpeakerConsole::update(const State& state) {
  const Scene& scene = state.presentation->scenes.at(state.scene_index);
  const bool has_advanced = state.scene_index > 0 || (scene.slide.reveals_bullets && state.visible_bullet_count > 0) ||
                            (scene.is_a_guess && !state.hides_times);
  if (!start_time_ && has_advanced) start_time_ = state.now;
  const std::string clock_line = format_clock_line(state, state.now - start_time_.value_or(state.now));

  const std::tuple key(state.presentation, state.scene_index, state.presentation_results);
  if (std::exchange(notes_key_, key) != key) {
    if (const std::string notes = format_speaker_notes(state); std::exchange(notes_, notes) != notes) {
      replace_clock_line("");
      write_to_speaker(fmt::format("\n{:─<78}\n{}\n", "── " + clock_line + " ", notes));
    }
    const std::string error = find_current_source(state).error;
    if (std::exchange(error_, error) != error && !error.empty())
      print_message(fmt::format("{}:{}: {}", state.presentation->name, scene.line, error));
  }
  replace_clock_line(clock_line);
}

void SpeakerConsole::print_message(std::string_view message) {
  replace_clock_line("");
  notice(message);
}

void SpeakerConsole::replace_clock_line(const std::string& line) {
  if (std::exchange(clock_line_, line) != line && isatty(STDOUT_FILENO) != 0) write_to_speaker("\r\x1b[K" + line);
}

}  // namespace gpuworth
