# Completion for fish. The program itself knows the subcommands, the flags and the tensors in a file.

function __tensorloupe_answer
    set -l program (string replace --regex '^~/' "$HOME/" -- (commandline --current-process --tokenize)[1])
    $program __complete (commandline --current-process --cut-at-cursor | string collect) 2>/dev/null
end

function __tensorloupe_takes_files
    set -l answer (__tensorloupe_answer)
    test "$answer[1]" = files
end

complete -c tensorloupe --no-files --arguments '(__tensorloupe_answer | tail -n +4)'
complete -c tensorloupe --condition __tensorloupe_takes_files --force-files
