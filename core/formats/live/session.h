#pragma once

#include <atomic>
#include <mutex>
#include <string_view>
#include <vector>

#include "core/formats/live/connection.h"
#include "core/tensor/region.h"

namespace loupe::live {

/// "python://FOLDER/NAME": the folder holds the socket, and the name is for the user.
bool is_address(std::string_view text);

/// One generation of what a Python program shows, which it keeps for as long as this lives. Safe from several threads.
class Session {
public:
    /// What the program has done since, the last word last.
    enum class State : std::uint8_t { Current, Updated, Gone, Closed };

    explicit Session(std::string_view address);

    /// Its "names" and "tensors".
    const Json& description() const { return description_; }
    /// Whether reading some array may compute or download.
    bool is_lazy() const { return is_lazy_; }

    /// It does not wait.
    State state() const;
    /// Tells the program that the user has closed it, so that it need not wait for the last reader. It does not wait.
    void say_goodbye() const;

    /// One that nobody else uses. It is kept for the next caller, unless it is dropped in the middle of an exchange.
    std::shared_ptr<Connection> borrow() const;
    /// For exchanges that leave something behind in it.
    Connection connect() const { return Connection(socket_path_); }

    Json request(const char* kind, std::int64_t tensor) const;
    Json request(const char* kind, std::int64_t tensor, const Region& region) const;

private:
    const std::string socket_path_;
    Json description_;
    bool is_lazy_ = false;

    mutable std::mutex events_mutex_;
    mutable Connection events_;
    mutable State state_ = State::Current;

    mutable std::mutex idle_mutex_;
    mutable std::vector<std::unique_ptr<Connection>> idle_;
};

using SessionPtr = std::shared_ptr<const Session>;

}  // namespace loupe::live
