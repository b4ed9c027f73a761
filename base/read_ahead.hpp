#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <utility>

namespace vqmorph {

/// Runs `produce` on a thread of its own and `consume` on this one, in order, with one item waiting
/// between them at most. If either throws both stop, and the earlier item's error is thrown.
template <class Item>
void read_ahead(const std::function<void(const std::function<void(Item)>& hand_over)>& produce,
                const std::function<void(Item)>& consume) {
  struct Abandoned {};
  std::mutex mutex;
  std::condition_variable changed;
  std::optional<Item> waiting;
  bool over = false;
  const auto end = [&] {
    const std::scoped_lock lock(mutex);
    over = true;
    changed.notify_all();
  };
  const auto ending = [&](auto work) {
    try {
      work();
    } catch (...) {
      end();
      throw;
    }
    end();
  };
  const auto hand_over = [&](Item item) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return !waiting || over; });
    if (over) {
      throw Abandoned();  // NOLINT(bugprone-std-exception-baseclass): no handler may take it.
    }
    waiting = std::move(item);
    changed.notify_all();
  };
  const auto take = [&] {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return waiting || over; });
    changed.notify_all();
    return std::exchange(waiting, std::nullopt);
  };

  // Its destructor waits for the thread.
  auto producer = std::async(std::launch::async, [&] { ending([&] { produce(hand_over); }); });
  ending([&] {
    while (std::optional<Item> item = take()) {
      consume(std::move(*item));
    }
  });
  producer.get();
}

}  // namespace vqmorph
