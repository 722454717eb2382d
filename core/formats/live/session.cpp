#include "core/formats/live/session.h"

#include <algorithm>

#include "core/tensor/error.h"

namespace loupe::live {
namespace {

constexpr std::string_view scheme = "python://";

std::string socket_of(std::string_view address) {
    address.remove_prefix(scheme.size());
    return std::string(address.substr(0, address.rfind('/'))) + "/socket";
}

Json request_of(const char* kind) {
    return Json::of_object({{"request", Json::of_text(kind)}});
}

}  // namespace

bool is_address(std::string_view text) {
    return text.starts_with(scheme);
}

Session::Session(std::string_view address) : socket_path_(socket_of(address)), events_(socket_path_) {
    events_.send(request_of("open"));
    description_ = events_.receive();
    is_lazy_ = std::ranges::any_of(description_.at("tensors").as_list(),
                                   [](const Json& tensor) { return tensor["is_lazy"].text == "true"; });
}

Session::State Session::state() const {
    const std::lock_guard lock(events_mutex_);
    try {
        while (state_ < State::Gone && events_.has_news())
            state_ = events_.receive()["event"].text == "closed" ? State::Closed : State::Updated;
    } catch (const Error&) {
        state_ = State::Gone;
    }
    return state_;
}

void Session::say_goodbye() const {
    const std::lock_guard lock(events_mutex_);
    try {
        if (state_ < State::Gone) events_.send(request_of("goodbye"));
    } catch (const Error&) {
        // Then nobody waits for it.
    }
    state_ = State::Closed;
}

std::shared_ptr<Connection> Session::borrow() const {
    std::unique_ptr<Connection> connection;
    if (const std::lock_guard lock(idle_mutex_); !idle_.empty()) {
        connection = std::move(idle_.back());
        idle_.pop_back();
    }
    if (!connection) connection = std::make_unique<Connection>(socket_path_);
    return {connection.release(), [this](Connection* used) {
                std::unique_ptr<Connection> owned(used);
                const std::lock_guard lock(idle_mutex_);
                if (owned->is_sound()) idle_.push_back(std::move(owned));
            }};
}

Json Session::request(const char* kind, std::int64_t tensor) const {
    Json message = request_of(kind);
    message.set("generation", description_["generation"]);
    message.set("tensor", Json::of_integer(tensor));
    return message;
}

Json Session::request(const char* kind, std::int64_t tensor, const Region& region) const {
    Json message = request(kind, tensor);
    for (const auto& [key, member] :
         {std::pair{"start", &Range::start}, {"count", &Range::count}, {"step", &Range::step}}) {
        std::vector<std::int64_t> numbers;
        for (const Range& range : region) numbers.push_back(range.*member);
        message.set(key, Json::of_integers(numbers));
    }
    return message;
}

}  // namespace loupe::live
