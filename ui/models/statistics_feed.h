#pragma once

#include <QObject>

#include "core/analysis/statistics.h"
#include "ui/common/lull.h"
#include "ui/common/services.h"

namespace loupe::ui {

/// Keeps the statistics of whatever it is told to follow.
class StatisticsFeed : public QObject {
    Q_OBJECT

public:
    /// Waiting: there is too much to read unasked, or the user cancelled.
    enum class State { Nothing, Scanning, Waiting, Done, Failed };

    explicit StatisticsFeed(Services& services);
    ~StatisticsFeed() override;

    /// Null follows nothing. One of more than `unasked_bytes` waits.
    void follow(SourcePtr source, const QString& name, double unasked_bytes = most_unasked_scan_bytes);
    /// Ends the waiting.
    void scan();

    State state() const { return state_; }
    /// While scanning, those of the source before, if there was one. Null while waiting.
    const std::shared_ptr<const Statistics>& statistics() const { return statistics_; }
    const QString& error() const { return error_; }
    double size_bytes() const;

signals:
    void changed();

private:
    void change_to(State state);

    Services& services_;
    SourcePtr source_;
    QString name_;
    State state_ = State::Nothing;
    std::shared_ptr<const Statistics> statistics_;
    QString error_;
    Scan scan_{services_.background, services_.scans};
    Lull lull_{services_.background, [this] { scan(); }};
};

}  // namespace loupe::ui
