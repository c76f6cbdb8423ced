#pragma once

#include <list>

#include "app/ui/chart.h"
#include "app/ui/listing.h"
#include "app/ui/textures.h"
#include "app/ui/views/time_bars.h"

/// The four views. They remember only what keeps their axes still, and what is slow to make again.
namespace gpuworth {

class RacePage {
 public:
  void draw(const View& view, Box box);

 private:
  Textures textures_;
  BarAxis bars_;
  SteadySpan timeline_;
};

class SweepPage {
 public:
  void draw(const View& view, Box box);

 private:
  SteadySpan times_;
};

class LimitsPage {
 public:
  void draw(const View& view, Box box);

 private:
  SteadySpan rates_;
};

struct Pane;

class SourcePage {
 public:
  void draw(const View& view, Box box);

 private:
  struct Entry {
    std::string source;
    std::vector<Diagnostic> faults;
    size_t columns;
    Listing listing;
  };

  const Listing& listing_of(const Pane& pane, size_t columns);
  float type_size_for(const Canvas& canvas, Box pane_box, const Pane& pane);
  /// Returns how far it can scroll up and down.
  std::pair<int, int> draw_pane(const View& view, Box box, const Pane& pane, const Pane* other, float size);

  std::list<Entry> recent_;
  Textures textures_;
};

}  // namespace gpuworth
