# The architectures to build for, where the user has named none.

# The compute capabilities of this machine's cards, such as 86. None if there is no driver, or it is too old to say.
function(own_cards result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE listing RESULT_VARIABLE failed ERROR_QUIET)
  set(cards "")
  if(NOT failed)
    string(REPLACE . "" listing "${listing}")
    string(REGEX MATCHALL "[0-9]+" cards "${listing}")
    list(REMOVE_DUPLICATES cards)
  endif()
  set(${result} "${cards}" PARENT_SCOPE)
endfunction()

# Machine code runs on the later cards of its major version, so the first of each serves its family.
function(first_of_each_family result known)
  list(SORT known COMPARE NATURAL)
  set(firsts "")
  foreach(card IN LISTS known)
    math(EXPR major "${card} / 10")
    if(NOT firsts MATCHES "(^|;)${major}[0-9]$")
      list(APPEND firsts ${card})
    endif()
  endforeach()
  set(${result} "${firsts}" PARENT_SCOPE)
endfunction()

# Always machine code, since a driver cannot compile the PTX of a newer toolkit. With `only_own`, it is for this
# machine's cards, if there are any and nvcc knows them all. Otherwise it is for every family, with PTX for cards to come.
function(choose_architectures result nvcc only_own)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" known "${listing}")
  set(cards "")
  if(only_own)
    own_cards(cards)
  endif()
  set(unknown "${cards}")
  list(REMOVE_ITEM unknown ${known})
  set(newest "")
  if(NOT cards OR unknown)
    first_of_each_family(cards "${known}")
    list(POP_BACK cards newest)
  endif()
  list(TRANSFORM cards APPEND -real)
  set(${result} ${cards} ${newest} PARENT_SCOPE)
endfunction()
