#include "app/subjects.h"

#include <fmt/core.h>

#include "app/listing.h"
#include "app/terminal.h"
#include "app/watch.h"
#include "core/analysis/sheet.h"
#include "core/document/subtree.h"
#include "core/formats/text.h"

namespace loupe::app {
namespace {

/// Whether an error says no more than that the entry holds something other than numbers.
bool is_about_non_numbers(const Entry& entry, ErrorKind kind) {
    if (!entry.shape) return kind == ErrorKind::NotImplemented && !entry.is_group;
    const auto dtype = dtype_of(entry);
    if (!dtype) return kind == ErrorKind::NotImplemented && entry.encoding.empty();
    return !is_drawable(*dtype) && (kind == ErrorKind::NotImplemented || kind == ErrorKind::InvalidArgument);
}

/// Without the names, which the report has already.
std::string bare_cause(std::string_view message, const std::string& file_name, const Entry& entry) {
    return without_subject(without_subject(without_subject(message, file_name), entry.name),
                           "tensor '" + entry.name + "'");
}

std::int64_t elements_of(const Entry& entry) {
    return entry.shape ? entry.shape->num_elements() : 0;
}

}  // namespace

void Subjects::scan(std::string_view activity, const Work& work) {
    problems.assign(entries.size(), {});
    run_watched(activity, [&](Progress& progress) {
        // Each scan announces its own elements when it starts. Until then, the whole tensor stands in for them.
        for (const Entry& entry : entries) progress.expect(elements_of(entry));
        for (std::size_t position = 0; position < entries.size(); ++position) {
            const Entry& entry = entries[position];
            progress.expect(-elements_of(entry));
            if (entries.size() > 1 && is_broken_link(entry)) {
                problems[position] = {entry.error, false};
                continue;
            }
            try {
                work(position, *open(entry.name, progress.stop()), progress);
            } catch (const Error& error) {
                const ErrorKind kind = error.kind();
                if (entries.size() == 1 || kind == ErrorKind::Cancelled || kind == ErrorKind::Device) throw;
                problems[position] = {bare_cause(error.what(), file_name, entry), !is_about_non_numbers(entry, kind)};
            }
        }
    });
}

void Subjects::note_unreadable(std::size_t position, std::int64_t count, const std::string& cause) {
    if (count == 0) return;
    problems[position].cause = fmt::format("{} {} left out: {}", count, count == 1 ? "value is" : "values are",
                                           bare_cause(cause, file_name, entries[position]));
}

bool Subjects::tell_failures() const {
    bool has_failed = false;
    for (std::size_t position = 0; position < entries.size(); ++position) {
        const Problem& problem = problems[position];
        if (problem.cause.empty() || !problem.is_failure) continue;
        const std::string& name = entries[position].name;
        tell(fmt::format("{}: {}{}{}", file_name, name, name.empty() ? "" : ": ", problem.cause));
        has_failed = true;
    }
    return has_failed;
}

}  // namespace loupe::app
