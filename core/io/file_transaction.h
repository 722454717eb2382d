#pragma once

#include "core/io/replacement.h"
#include "core/io/transaction.h"

namespace loupe {

/// Replaces one file atomically.
class FileTransaction final : public Transaction {
public:
    FileTransaction(const std::filesystem::path& target, std::string name, Progress& progress)
        : replacement_(target, std::move(name)), writer_(replacement_.temporary_path()), progress_(progress) {}

    const FileWriter& amend(const File& file) override {
        if (!std::exchange(is_started_, true)) replacement_.clone(file, progress_);
        return writer_;
    }
    const FileWriter& rewrite(const File& /*file*/) override { return create(""); }
    const FileWriter& create(const std::string& key) override {
        if (!key.empty()) refuse();
        is_started_ = true;
        return writer_;
    }
    void put(const std::string& key, std::span<const std::byte> content) override { create(key).write(0, content); }
    void remove(const std::string& /*key*/) override { refuse(); }
    void move(const std::string& /*from_key*/, const std::string& /*to_key*/) override { refuse(); }

    bool is_started() const { return is_started_; }
    Replacement& replacement() { return replacement_; }

private:
    [[noreturn]] static void refuse() { throw Error(ErrorKind::Internal, "a single file holds no others"); }

    Replacement replacement_;
    DirectWriter writer_;
    Progress& progress_;
    bool is_started_ = false;
};

}  // namespace loupe
