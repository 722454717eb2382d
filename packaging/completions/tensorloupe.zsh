#compdef tensorloupe
# Completion for zsh. The program itself knows the subcommands, the flags and the tensors in a file.

local -a answer entries groups
local line word lead result=1

answer=("${(@f)$(${${(Q)words[1]}/#\~\//$HOME/} __complete "${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)}")

# What comes before a value stays as it was typed.
if compset -P 1 '--*='; then
    lead=${answer[3]%%=*}=
elif [[ $answer[1] == words ]] && compset -P 1 '*::'; then
    lead=${answer[3]%%::*}::
fi

for line in "${(@)answer[4,-1]}"; do
    word=${${line%%$'\t'*}#"$lead"}
    if [[ $word == */ ]]; then
        groups+=("$word")
    else
        entries+=("${${word//\\/\\\\}//:/\\:}${${line#*$'\t'}:+:${line#*$'\t'}}")
    fi
done

_describe -t values tensorloupe entries && result=0
compadd -S '' -a groups && result=0
[[ $answer[1] == files ]] && _files && result=0
return result
