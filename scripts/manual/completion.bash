# Completion of sonde for bash. It also works without the package bash-completion.
# shellcheck shell=bash

# Sets the caller's variables to what a command takes. `values` holds arguments for compgen.
_sonde_describe() {
  case $1 in
    # CASES
    *) return 1 ;;
  esac
}

_sonde_offer() {
  local IFS=$', \n'
  [[ $1 == -W ]] || compopt -o filenames
  mapfile -t COMPREPLY < <(compgen "$@" -- "$current")
}

_sonde() {
  local command=sonde current=$2 children options runs_a_program=false index word pending=
  local -A values
  _sonde_describe $command

  for ((index = 1; index < COMP_CWORD; index++)); do
    word=${COMP_WORDS[index]}
    if [[ $word == = ]]; then # bash splits --view=tree into three words
      pending=${COMP_WORDS[index - 1]}
    elif [[ $pending ]]; then
      pending=
    elif [[ $word == -* ]]; then
      [[ ${values[$word]:-} ]] && pending=$word
    elif [[ $children ]]; then
      command+=" $word"
      _sonde_describe "$command" || return 0
    elif $runs_a_program; then
      break
    fi
  done

  # shellcheck disable=SC2086 # the values are lists of arguments
  if [[ $pending ]]; then
    _sonde_offer ${values[$pending]:--W ,}
  elif ((index == COMP_CWORD)) && [[ $current == -* ]]; then
    _sonde_offer -W "$options"
  elif [[ $children ]]; then
    _sonde_offer -W "$children"
  elif $runs_a_program && declare -F _command_offset >/dev/null; then
    _command_offset "$index"
  elif $runs_a_program && ((index == COMP_CWORD)); then
    _sonde_offer -c
  else
    compopt -o default
  fi
}

complete -F _sonde sonde
