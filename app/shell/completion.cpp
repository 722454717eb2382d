#include "app/shell/completion.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <future>
#include <span>

#include "app/terminal.h"
#include "app/usage.h"
#include "core/document/address.h"
#include "core/formats/formats.h"
#include "core/source/chunk_cache.h"
#include "core/tensor/error.h"

namespace loupe::app {
namespace {

/// The shell stands still meanwhile.
constexpr std::chrono::seconds listing_patience{3};

struct TypedLine {
    /// Without their quoting. The last is the one to complete, and may be empty.
    std::vector<std::string> words{""};
    std::string open_quote;
};

TypedLine split_like_a_shell(std::string_view line) {
    TypedLine typed;
    bool is_in_word = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const char character = line[i];
        if (typed.open_quote.empty() && (character == ' ' || character == '\t' || character == '\n')) {
            if (is_in_word) typed.words.emplace_back();
            is_in_word = false;
            continue;
        }
        if (character == '\\' && typed.open_quote != "'" && i + 1 < line.size()) {
            if (line[++i] == '\n') continue;
            const bool escapes =
                typed.open_quote.empty() || std::string_view("\\\"$`").find(line[i]) != std::string::npos;
            typed.words.back() += line.substr(escapes ? i : i - 1, escapes ? 1 : 2);
        } else if (typed.open_quote.starts_with(character)) {
            typed.open_quote.clear();
        } else if (typed.open_quote.empty() && (character == '\'' || character == '"')) {
            typed.open_quote = character;
        } else {
            typed.words.back() += character;
        }
        is_in_word = true;
    }
    return typed;
}

const Parameter* flag_named(const Usage& usage, std::string_view name) {
    for (const Parameter& flag : usage.flags) {
        if (std::ranges::find(flag.names, name) != flag.names.end()) return &flag;
    }
    return nullptr;
}

/// What the finished words say.
struct LineSoFar {
    const Usage* usage = nullptr;
    std::vector<std::string> operands;
    /// The flag whose value comes next.
    const Parameter* waiting_flag = nullptr;
};

LineSoFar read_finished_words(std::span<const std::string> words, std::span<const Usage> usages) {
    LineSoFar line{.usage = &usages.front()};
    for (const std::string& word : words) {
        const auto subcommand = std::ranges::find(usages, word, &Usage::name);
        if (line.waiting_flag != nullptr) {
            line.waiting_flag = nullptr;
        } else if (word.starts_with('-')) {
            const Parameter* const flag = flag_named(*line.usage, word);
            if (flag != nullptr && !flag->value_name.empty()) line.waiting_flag = flag;
        } else if (subcommand != usages.end() && line.usage->name.empty() && line.operands.empty()) {
            line.usage = &*subcommand;
        } else {
            line.operands.push_back(word);
        }
    }
    return line;
}

Address address_as_typed(const std::string& word) {
    const char* const home = std::getenv("HOME");
    return Address::parse(word.starts_with("~/") && home != nullptr ? home + word.substr(1) : word);
}

class Completer {
public:
    explicit Completer(std::string typed) : typed_(std::move(typed)) {}

    void offer_after(const LineSoFar& line, std::span<const Usage> usages) {
        if (line.waiting_flag != nullptr) return offer_values(*line.waiting_flag, line);
        if (const std::size_t equals = typed_.find('='); typed_.starts_with("--") && equals != std::string::npos) {
            lead_ = typed_.substr(0, equals + 1);
            if (const Parameter* flag = flag_named(*line.usage, typed_.substr(0, equals))) offer_values(*flag, line);
            return;
        }
        const bool takes_file = line.usage->name.empty() || line.operands.size() < line.usage->operands.size();
        if (typed_.starts_with('-') || !takes_file) {
            for (const Parameter& flag : line.usage->flags) {
                for (const std::string& name : flag.names) offer(name, flag.help);
            }
        } else if (const Address address = address_as_typed(typed_); address.tensor_name) {
            lead_ = typed_.substr(0, typed_.size() - address.tensor_name->size());
            offer_tensors(address.path);
        } else {
            adds_files_ = true;
            if (!line.usage->name.empty() || !line.operands.empty()) return;
            for (const Usage& subcommand : usages.subspan(1)) offer(subcommand.name, subcommand.summary);
        }
    }

    std::string answer(const std::string& open_quote) const {
        return (adds_files_ ? "files\n" : "words\n") + open_quote + "\n" + printable(typed_) + "\n" + lines_;
    }

private:
    void offer(const std::string& value, const std::string& description = "") {
        const std::string word = lead_ + value;
        // A name with a control character would break the lines, or drive the terminal.
        if (!value.empty() && word.starts_with(typed_) && printable(word) == word)
            lines_ += word + "\t" + printable(description) + "\n";
    }

    void offer_values(const Parameter& flag, const LineSoFar& line) {
        const std::string& kind = flag.value_name;
        for (const std::string& choice : flag.choices) offer(choice);
        if (kind == "DEVICE") {
            for (const char* device : {"auto", "cpu", "cuda"}) offer(device);
        } else if (kind == "DTYPE") {
            for (const DType& dtype : DType::numeric()) offer(dtype.name());
        } else if ((kind == "NAME" || kind == "OLD=NEW") && !line.operands.empty()) {
            offer_tensors(address_as_typed(line.operands.front()).path);
        }
        adds_files_ = kind == "PATH" || kind.starts_with("OUT");
    }

    void offer_tensors(const std::filesystem::path& path) {
        if (typed_.substr(lead_.size()).starts_with('/')) lead_ += '/';
        auto listing = std::async(std::launch::async, [&] {
            try {
                // Not as a Document, which would finish an interrupted save.
                const InputPtr input =
                    Input::open(path, {.cache = std::make_shared<ChunkCache>(ChunkCache::default_budget_bytes)});
                offer_group(*format_of(*input).open(input), "");
            } catch (const Error&) {
                // The command itself will tell what is wrong with the file.
            }
        });
        // Opening a file cannot always be cancelled.
        if (listing.wait_for(listing_patience) == std::future_status::timeout) std::_Exit(0);
        listing.get();
    }

    /// Like folders, only the groups on the way to the typed name are listed.
    void offer_group(const Container& container, const std::string& group) {
        std::vector<Entry> entries;
        container.list(group, [&](Entry entry) { entries.push_back(std::move(entry)); }, {});
        for (const Entry& entry : entries) {
            if (!entry.is_group) {
                offer(entry.name, entry.dtype_name + (entry.shape ? " " + entry.shape->to_string() : ""));
            } else if (typed_.starts_with(lead_ + entry.name + "/")) {
                offer_group(container, entry.name);
            } else {
                offer(entry.name + "/");
            }
        }
    }

    std::string typed_;
    /// The start of the typed word that is no part of the value: "--tensor=" or "a.h5::".
    std::string lead_;
    bool adds_files_ = false;
    std::string lines_;
};

}  // namespace

std::string completions_of(std::string_view line) {
    const TypedLine typed = split_like_a_shell(line);
    const std::vector<Usage> usages = describe_usages();
    Completer completer(typed.words.back());
    // The first word is the program's own name.
    if (typed.words.size() > 1) {
        const auto finished = std::span(typed.words).subspan(1, typed.words.size() - 2);
        completer.offer_after(read_finished_words(finished, usages), usages);
    }
    return completer.answer(typed.open_quote);
}

}  // namespace loupe::app
