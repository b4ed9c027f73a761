#pragma once

#include <sanitizer/common_interface_defs.h>

#include <boost/context/fiber.hpp>
#include <boost/context/fixedsize_stack.hpp>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

namespace vqmorph::emulator {

/// A fiber that runs `body` over and over, and tells AddressSanitizer whose stack is in use.
/// Destroying one would unwind it behind the sanitizer's back, so keep it for good.
class Fiber {
 public:
  explicit Fiber(const std::function<void()>& body) {
    const Stack stack{boost::context::fixedsize_stack(kStackBytes).allocate()};
    bottom_ = static_cast<std::byte*>(stack.memory.sp) - kStackBytes;
    self_ = {std::allocator_arg, stack, [this, body](boost::context::fiber&& caller) {
               caller_ = std::move(caller);
               __sanitizer_finish_switch_fiber(nullptr, &caller_bottom_, &caller_size_);
               while (true) {
                 body();
               }
               return std::move(caller_);
             }};
  }

  /// From outside: runs it until it yields.
  void resume() {
    void* fake_stack = nullptr;
    __sanitizer_start_switch_fiber(&fake_stack, bottom_, kStackBytes);
    self_ = std::move(self_).resume();
    __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
  }

  /// From inside.
  void yield() {
    void* fake_stack = nullptr;
    __sanitizer_start_switch_fiber(&fake_stack, caller_bottom_, caller_size_);
    caller_ = std::move(caller_).resume();
    __sanitizer_finish_switch_fiber(fake_stack, &caller_bottom_, &caller_size_);
  }

 private:
  static constexpr std::size_t kStackBytes = 128 << 10;

  /// An allocator of one stack, whose address we therefore know.
  struct Stack {
    boost::context::stack_context memory;

    [[nodiscard]] boost::context::stack_context allocate() const { return memory; }
    void deallocate(boost::context::stack_context& /*stack*/) const {}
  };

  boost::context::fiber self_;
  boost::context::fiber caller_;
  const void* bottom_ = nullptr;
  const void* caller_bottom_ = nullptr;
  std::size_t caller_size_ = 0;
};

}  // namespace vqmorph::emulator
