#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <aclapi.h>
#include <sddl.h>
#include <windows.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <system_error>

#include "core/io/local_socket.h"

namespace loupe::platform {
namespace {

using OwnedHandle = std::unique_ptr<void, decltype([](HANDLE handle) { CloseHandle(handle); })>;
using LocalMemory = std::unique_ptr<void, decltype([](void* memory) { LocalFree(memory); })>;

void require(bool has_succeeded) {
    if (!has_succeeded) throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
}

OwnedHandle owned(HANDLE handle) {
    return OwnedHandle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

OwnedHandle new_event() {
    OwnedHandle event(CreateEventW(nullptr, TRUE, FALSE, nullptr));
    require(event != nullptr);
    return event;
}

std::wstring text_of_sid(PSID sid) {
    wchar_t* text = nullptr;
    require(ConvertSidToStringSidW(sid, &text) != FALSE);
    const LocalMemory memory(text);
    return text;
}

std::wstring own_user() {
    HANDLE token = nullptr;
    require(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) != FALSE);
    const OwnedHandle closer(token);
    alignas(TOKEN_USER) std::array<std::byte, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE> user{};
    DWORD size_bytes = 0;
    require(GetTokenInformation(token, TokenUser, user.data(), static_cast<DWORD>(user.size()), &size_bytes) != FALSE);
    return text_of_sid(reinterpret_cast<const TOKEN_USER*>(user.data())->User.Sid);
}

/// Pipes are named for the whole machine, and a user may have several desktops.
std::wstring pipe_name(const std::string& name) {
    DWORD session = 0;
    require(ProcessIdToSessionId(GetCurrentProcessId(), &session) != FALSE);
    return L"\\\\.\\pipe\\tensorloupe-" + own_user() + L"-" + std::to_wstring(session) + L"-" +
           std::wstring(name.begin(), name.end());
}

/// Null if it cannot be made. Only this user may open it, and only from this machine.
OwnedHandle new_pipe(const std::wstring& name, DWORD flags) {
    constexpr DWORD buffer_bytes = 1 << 16;
    const std::wstring rules = L"O:" + own_user() + L"D:P(A;;GA;;;" + own_user() + L")";
    SECURITY_ATTRIBUTES security{sizeof(security), nullptr, FALSE};
    require(ConvertStringSecurityDescriptorToSecurityDescriptorW(rules.c_str(), SDDL_REVISION_1,
                                                                 &security.lpSecurityDescriptor, nullptr) != FALSE);
    const LocalMemory memory(security.lpSecurityDescriptor);
    return owned(CreateNamedPipeW(name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags,
                                  PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, PIPE_UNLIMITED_INSTANCES, buffer_bytes,
                                  buffer_bytes, 0, &security));
}

/// Anyone can make a pipe of that name first.
bool is_own(HANDLE pipe) {
    PSID owner = nullptr;
    PSECURITY_DESCRIPTOR descriptor = nullptr;
    if (GetSecurityInfo(pipe, SE_KERNEL_OBJECT, OWNER_SECURITY_INFORMATION, &owner, nullptr, nullptr, nullptr,
                        &descriptor) != ERROR_SUCCESS)
        return false;
    const LocalMemory memory(descriptor);
    return owner != nullptr && text_of_sid(owner) == own_user();
}

template <class Start>
std::optional<std::size_t> transfer(HANDLE pipe, Deadline deadline, Start start) {
    const OwnedHandle event = new_event();
    OVERLAPPED call{};
    call.hEvent = event.get();
    if (start(&call) == FALSE) {
        if (GetLastError() != ERROR_IO_PENDING) return std::nullopt;
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
        if (WaitForSingleObject(call.hEvent, static_cast<DWORD>(std::max<std::int64_t>(left.count(), 0))) !=
            WAIT_OBJECT_0)
            CancelIoEx(pipe, &call);
    }
    DWORD count = 0;
    if (GetOverlappedResult(pipe, &call, &count, TRUE) == FALSE && GetLastError() != ERROR_OPERATION_ABORTED)
        return std::nullopt;
    return count;
}

std::unique_ptr<LocalConnection> connection_over(OwnedHandle pipe) {
    return std::make_unique<LocalConnection>(reinterpret_cast<std::intptr_t>(pipe.release()));
}

}  // namespace

std::unique_ptr<LocalConnection> LocalConnection::to(const std::string& name) {
    OwnedHandle pipe =
        owned(CreateFileW(pipe_name(name).c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING,
                          FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_ANONYMOUS, nullptr));
    if (!pipe || !is_own(pipe.get())) return nullptr;
    // Only the program that the user has just started may bring a window to the front, or pass that right on.
    if (ULONG listener = 0; GetNamedPipeServerProcessId(pipe.get(), &listener) != FALSE)
        AllowSetForegroundWindow(listener);
    return connection_over(std::move(pipe));
}

LocalConnection::~LocalConnection() {
    CloseHandle(reinterpret_cast<HANDLE>(native_));
}

std::unique_ptr<LocalConnection> LocalConnection::to_path(const std::string& /*path*/) {
    throw std::system_error(std::make_error_code(std::errc::address_family_not_supported));
}

std::optional<std::size_t> LocalConnection::write_some(std::string_view bytes, Deadline deadline) const {
    const auto pipe = reinterpret_cast<HANDLE>(native_);
    return transfer(pipe, deadline, [&](OVERLAPPED* call) {
        return WriteFile(pipe, bytes.data(), static_cast<DWORD>(bytes.size()), nullptr, call);
    });
}

std::optional<std::size_t> LocalConnection::read_some(std::span<char> bytes, Deadline deadline) const {
    const auto pipe = reinterpret_cast<HANDLE>(native_);
    return transfer(pipe, deadline, [&](OVERLAPPED* call) {
        return ReadFile(pipe, bytes.data(), static_cast<DWORD>(bytes.size()), nullptr, call);
    });
}

bool LocalConnection::has_news() const {
    DWORD count = 0;
    return PeekNamedPipe(reinterpret_cast<HANDLE>(native_), nullptr, 0, nullptr, &count, nullptr) == FALSE || count > 0;
}

struct LocalListener::State {
    std::wstring name;
    /// The instance that the next client gets. There always is one, which keeps the name claimed.
    OwnedHandle pipe;
    OwnedHandle stopped = new_event();
};

std::unique_ptr<LocalListener> LocalListener::claim(const std::string& name) {
    auto state = std::make_unique<State>();
    state->name = pipe_name(name);
    state->pipe = new_pipe(state->name, FILE_FLAG_FIRST_PIPE_INSTANCE);
    return state->pipe ? std::make_unique<LocalListener>(std::move(state)) : nullptr;
}

LocalListener::LocalListener(std::unique_ptr<State> state) : state_(std::move(state)) {}

LocalListener::~LocalListener() = default;

std::unique_ptr<LocalConnection> LocalListener::accept() {
    if (WaitForSingleObject(state_->stopped.get(), 0) == WAIT_OBJECT_0) return nullptr;
    const OwnedHandle event = new_event();
    OVERLAPPED call{};
    call.hEvent = event.get();
    // A client that came earlier, even one that has left again, makes the call end at once.
    if (ConnectNamedPipe(state_->pipe.get(), &call) == FALSE) {
        const DWORD error = GetLastError();
        if (error == ERROR_IO_PENDING) {
            const std::array events{state_->stopped.get(), call.hEvent};
            const bool has_client = WaitForMultipleObjects(2, events.data(), FALSE, INFINITE) == WAIT_OBJECT_0 + 1;
            if (!has_client) CancelIoEx(state_->pipe.get(), &call);
            DWORD unused = 0;
            GetOverlappedResult(state_->pipe.get(), &call, &unused, TRUE);
            if (!has_client) return nullptr;
        } else if (error != ERROR_PIPE_CONNECTED && error != ERROR_NO_DATA) {
            return nullptr;
        }
    }
    OwnedHandle pipe = new_pipe(state_->name, 0);
    if (!pipe) return nullptr;
    pipe.swap(state_->pipe);
    return connection_over(std::move(pipe));
}

void LocalListener::stop() {
    SetEvent(state_->stopped.get());
}

}  // namespace loupe::platform
