// Each script hands the words so far to davit, which answers with `files`, or with `words` and a line for each.
// Nothing is evaluated, and a login plugin gets no terminal to prompt on.

const BASH = `_davit() {
  local line=\${COMP_LINE:0:COMP_POINT} words kind candidate
  read -a words <<<"$line"
  [[ $line == *[^\\\\]' ' ]] && words+=('')
  words=("\${words[@]/#\\~\\//$HOME/}")
  # bash replaces only what follows the last = or :.
  local current=\${words[\${#words[@]}-1]}
  local kept=\${current%"\${current##*[=:]}"}
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\\t' read -r candidate _; do
      printf -v candidate %q "\${candidate#"$kept"}"
      COMPREPLY+=("$candidate")
    done
  } < <("\${words[0]}" completion bash -- "\${words[@]:1}" </dev/null 2>/dev/null)
  [[ $kind == files ]] || compopt +o default 2>/dev/null
  return 0
}
complete -o default -F _davit davit`;

const ZSH = `#compdef davit
_davit() {
  local -a lines candidates
  local line
  lines=("\${(@f)$("\${(Q)words[1]/#\\~\\//$HOME/}" completion zsh -- "\${(@Q)words[2,CURRENT]/#\\~\\//$HOME/}" </dev/null 2>/dev/null)}")
  if [[ $lines[1] == files ]]; then
    compset -P '--*='
    _files
    return
  fi
  for line in "\${(@)lines[2,-1]}"; do
    candidates+=("\${\${line//:/\\\\:}/$'\\t'/:}")
  done
  _describe davit candidates
}
if [[ $funcstack[1] == _davit ]]; then _davit "$@"; else compdef _davit davit; fi`;

const FISH = `function __davit_complete
    set -l words (commandline -opc | string replace -r '^~/' "$HOME/")
    set -l current (commandline -ct)
    set -l lines ($words[1] completion fish -- $words[2..] "$current" </dev/null 2>/dev/null)
    if test "$lines[1]" = files
        __fish_complete_path "$current"
    else
        string join \\n -- $lines[2..]
    end
end
complete -c davit -f -a '(__davit_complete)'`;

export const SCRIPTS: Readonly<Record<'bash' | 'zsh' | 'fish', string>> = { bash: BASH, zsh: ZSH, fish: FISH };
