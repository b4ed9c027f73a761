#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "pipeline/exploring/explorer.hpp"

namespace vqmorph {

/// Serves an Explorer and its page over HTTP, on the loopback address and on threads of its own,
/// for as long as it lives. Every request needs the token in its URL. It opens no file by a name
/// that a request gives.
class ExplorerServer {
 public:
  /// Port 0 takes any that is free. Throws if another is taken. A client has `patience` to send
  /// its request, and as long for each MiB of the answer.
  ExplorerServer(std::shared_ptr<Explorer> explorer, int port,
                 std::chrono::milliseconds patience = std::chrono::seconds(10));
  ExplorerServer(const ExplorerServer&) = delete;
  ExplorerServer& operator=(const ExplorerServer&) = delete;
  ~ExplorerServer();

  [[nodiscard]] std::string url() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace vqmorph
