# Completion for bash. The program itself knows the subcommands, the flags and the tensors in a file.
# shellcheck shell=bash

_tensorloupe() {
    local kind quote typed word rest
    COMPREPLY=()
    {
        read -r kind && read -r quote && IFS= read -r typed || return 0
        while IFS=$'\t' read -r word _; do
            # Bash replaces only $2, which starts after a colon or a quote. A name from a file must stay one plain word.
            rest=${word:${#typed}}
            case $quote in
                \') rest=${rest//\'/\'\\\'\'} ;;
                \")
                    rest=${rest//\\/\\\\} rest=${rest//\"/\\\"} rest=${rest//\$/\\\$} rest=${rest//\`/\\\`}
                    rest=${rest//!/\"\\!\"}
                    ;;
                *) [[ -z $rest ]] || printf -v rest %q "$rest" ;;
            esac
            # Bash would take a last quote for the closing one.
            [[ -z $quote || $rest != *"$quote" ]] || rest+=$quote
            COMPREPLY+=("$2$rest")
        done
    } < <("${1/#\~\//$HOME/}" __complete "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)

    if [[ $kind == words ]]; then
        [[ ${COMPREPLY[0]-} != */ ]] || compopt -o nospace
    elif [[ ${#COMPREPLY[@]} -eq 0 ]]; then
        compopt -o default -o bashdefault
    else
        compopt -o filenames
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
    fi
}

complete -F _tensorloupe tensorloupe
