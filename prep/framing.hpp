#pragma once

#include "prep/observation.hpp"

namespace vqmorph {

/// The host's part in a standardised stamp: how much of an image to look at, and what is missing
/// from that. It looks at twice as much of a large image for as long as the galaxy fills the view.
class Framing {
 public:
  /// Sets the first views. This and `accept` throw an UnusableGalaxy if they would show nothing.
  Framing(Observation galaxy, Prepared& prepared);

  /// Takes what Standardise found in the views. It is false if it has set wider ones instead.
  bool accept(const Findings& found, Prepared& prepared);

 private:
  void look(Prepared& prepared);

  Observation galaxy_;
  Index shortest_;
  Index side_;
  Index top_ = 0;  ///< These two are what has been cut off the image.
  Index left_ = 0;
  /// The views before their holes were filled. One that had none missing is left empty.
  std::vector<Image> bare_;
};

}  // namespace vqmorph
