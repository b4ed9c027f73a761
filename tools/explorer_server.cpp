#include "tools/explorer_server.hpp"

#include <omp.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <list>
#include <random>

#include "io/text.hpp"
#include "pipeline/compute.hpp"
#include "report/pages.hpp"
#include "tools/console.hpp"

namespace vqmorph {
namespace {

namespace http = boost::beast::http;
using Tcp = boost::asio::ip::tcp;
using Response = http::response<http::string_body>;

using Clock = std::chrono::steady_clock;

constexpr std::size_t kMaxConnections = 64;

std::string random_token() {
  std::random_device source("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source(),
                     source(), source());
}

/// In a time that does not tell how much of it was right.
bool is_secret(std::string_view given, std::string_view secret) {
  return given.size() == secret.size() &&
         std::transform_reduce(given.begin(), given.end(), secret.begin(), 0, std::bit_or(),
                               std::bit_xor()) == 0;
}

Response respond(http::status status, std::string body,
                 const std::string& media_type = "text/plain; charset=utf-8") {
  Response response(status, 11, std::move(body));
  response.set(http::field::content_type, media_type);
  response.set(http::field::cache_control, "no-store");
  response.set("Content-Security-Policy",
               "default-src 'none'; img-src data:; connect-src 'self'; style-src 'unsafe-inline'; "
               "script-src 'unsafe-inline'; frame-ancestors 'none'; form-action 'none'");
  response.set("Referrer-Policy", "no-referrer");
  response.set("X-Content-Type-Options", "nosniff");
  response.keep_alive(false);
  response.prepare_payload();
  return response;
}

}  // namespace

class ExplorerServer::Listener {
 public:
  Listener(std::shared_ptr<Explorer> explorer, int port, Clock::duration patience)
      : explorer_(std::move(explorer)), patience_(patience) {
    try {
      acceptor_ = Tcp::acceptor(
          context_, {boost::asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(port)});
    } catch (const boost::system::system_error& error) {
      fail("cannot listen on `port` {}: {}", port, error.code().message());
    }
    url_ = fmt::format("http://127.0.0.1:{}/?token={}", acceptor_.local_endpoint().port(), token_);
    accept();
    watch();
    thread_ = std::thread([this] { context_.run(); });
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  ~Listener() {
    context_.stop();
    thread_.join();
    std::ranges::for_each(connections_, &Connection::cut_off);
  }

  [[nodiscard]] const std::string& url() const { return url_; }

 private:
  struct Connection {
    explicit Connection(Tcp::socket accepted) : socket(std::move(accepted)) {}

    Tcp::socket socket;
    std::atomic<bool> admitted = false;
    std::atomic<Clock::time_point> deadline = Clock::time_point::max();
    std::future<void> served{};  ///< Last, so that it is waited for first.

    void cut_off() { shutdown(socket.native_handle(), SHUT_RDWR); }
  };

  void accept() {  // NOLINT(misc-no-recursion): the handler runs after this has returned.
    acceptor_.async_accept([this](boost::system::error_code error,
                                  Tcp::socket socket) {  // NOLINT(misc-no-recursion)
      connections_.remove_if([](const Connection& old) {
        return old.served.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
      });
      // Connections that have shown no token must not keep the user out.
      const auto idle =
          std::ranges::find_if(connections_, [](const Connection& old) { return !old.admitted; });
      if (connections_.size() >= kMaxConnections && idle != connections_.end()) {
        idle->cut_off();
        connections_.erase(idle);
      }
      if (!error && connections_.size() < kMaxConnections) {
        Connection& fresh = connections_.emplace_back(std::move(socket));
        fresh.served = std::async(std::launch::async, [this, &fresh] { serve(fresh); });
      }
      accept();
    });
  }

  /// Cuts off those that have stalled.
  void watch() {  // NOLINT(misc-no-recursion): as above.
    timer_.expires_after(patience_ / 8);
    timer_.async_wait([this](boost::system::error_code) {  // NOLINT(misc-no-recursion)
      for (Connection& connection : connections_) {
        if (Clock::now() > connection.deadline.load()) {
          connection.cut_off();
        }
      }
      watch();
    });
  }

  /// One request. Its body is not read until its token has been checked.
  void serve(Connection& connection) {
    boost::beast::flat_buffer buffer;
    http::request_parser<http::string_body> parser;
    parser.body_limit(explorer_->longest_request());
    connection.deadline = Clock::now() + patience_;
    boost::system::error_code error;
    http::read_header(connection.socket, buffer, parser, error);
    const auto& request = parser.get();
    const std::string target(request.target());
    const std::string path = target.substr(0, target.find('?'));
    const std::vector<std::string> query = io::split(target.substr(path.size()), "?&");
    connection.admitted = !error && std::ranges::any_of(query, [&](const std::string& part) {
      return is_secret(part, "token=" + token_);
    });
    if (connection.admitted) {
      http::read(connection.socket, buffer, parser, error);
    }
    connection.deadline = Clock::time_point::max();
    const Response response = [&] {
      if (error == http::error::body_limit) {
        return respond(http::status::payload_too_large, "The request is too long.\n");
      }
      if (!connection.admitted) {
        return respond(http::status::forbidden,
                       "This needs the token of the address that was printed.\n");
      }
      return error ? respond(http::status::bad_request, "The request is incomplete.\n")
                   : answer(request.method(), path, request.body());
    }();
    // An export may be long, and go through a slow tunnel.
    connection.deadline = Clock::now() + patience_ * (1 + (response.body().size() >> 20U));
    const bool unread = !parser.is_done();
    http::write(connection.socket, response, error);
    // A client that is still sending would otherwise be reset before it had read the answer.
    shutdown(connection.socket.native_handle(), SHUT_WR);
    for (std::array<char, 1U << 16U> waste{}; unread && !error;) {
      connection.socket.read_some(boost::asio::buffer(waste), error);
    }
    connection.cut_off();
  }

  Response answer(http::verb method, std::string_view path, const std::string& body) {
    constexpr std::string_view kApi = "/api/";
    if (method == http::verb::get && path == "/") {
      return respond(http::status::ok, std::string(explorer_page()), "text/html; charset=utf-8");
    }
    try {
      const ScopedThreads threads(threads_);
      if (auto found = method == http::verb::post && path.starts_with(kApi)
                           ? explorer_->ask(path.substr(kApi.size()), body)
                           : std::nullopt) {
        return respond(http::status::ok, std::move(found->body), found->media_type);
      }
    } catch (const std::exception& error) {
      return respond(http::status::bad_request, one_line(error.what()));
    }
    return respond(http::status::not_found, "There is nothing here.\n");
  }

  std::shared_ptr<Explorer> explorer_;
  Clock::duration patience_;
  int threads_ = omp_get_max_threads();
  std::string token_ = random_token();
  std::string url_;
  boost::asio::io_context context_;
  Tcp::acceptor acceptor_{context_};
  boost::asio::steady_timer timer_{context_};
  std::list<Connection> connections_;
  std::thread thread_;
};

ExplorerServer::ExplorerServer(std::shared_ptr<Explorer> explorer, int port,
                               std::chrono::milliseconds patience)
    : listener_(std::make_unique<Listener>(std::move(explorer), port, patience)) {}

ExplorerServer::~ExplorerServer() = default;

std::string ExplorerServer::url() const { return listener_->url(); }

}  // namespace vqmorph
