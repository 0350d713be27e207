# What `cmake --install` installs. The folders are fixed, not those of GNUInstallDirs, because sonde
# finds its collectors in ../lib/sonde from wherever it is.

find_program(SONDE_PYTHON python3 REQUIRED DOC "Writes the man pages and the completion")
set(manual_source ${PROJECT_SOURCE_DIR}/scripts/manual)
set(manual ${PROJECT_BINARY_DIR}/share)
file(GLOB manual_scripts CONFIGURE_DEPENDS ${manual_source}/*.py ${manual_source}/*.bash)
string(TIMESTAMP today %Y-%m-%d UTC)
add_custom_command(OUTPUT ${manual}/man/man1/sonde.1
  COMMAND ${SONDE_PYTHON} -B ${manual_source}/generate.py ${manual} ${today}
    ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:sonde>
  DEPENDS sonde ${manual_scripts}
  COMMENT "Writing the man pages and the completion"
  VERBATIM)
add_custom_target(sonde_manual ALL DEPENDS ${manual}/man/man1/sonde.1)

# Folders that exist keep their permissions. New ones are for every user, whatever the umask.
install(CODE [[execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND sh -c
  "umask 022 && mkdir -p \"$0\" && cd \"$0\" && mkdir -p \"$@\"" "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/"
  bin include lib/sonde share/bash-completion/completions share/doc/sonde share/man/man1
  share/zsh/site-functions)]])

install(TARGETS sonde RUNTIME DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/sonde DESTINATION lib OPTIONAL
  FILES_MATCHING PATTERN "*.so")
install(FILES include/sonde.h DESTINATION include)
install(DIRECTORY ${manual}/man/man1 DESTINATION share/man)
install(FILES ${manual}/bash-completion/completions/sonde
  DESTINATION share/bash-completion/completions)
install(FILES ${manual}/zsh/site-functions/_sonde DESTINATION share/zsh/site-functions)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/doc/sonde)
install(DIRECTORY docs examples DESTINATION share/doc/sonde)

# With BUILD_SHARED_LIBS the program is in pieces. They stay where no linker looks.
if(BUILD_SHARED_LIBS)
  install(DIRECTORY DESTINATION lib/sonde/private)
  get_directory_property(targets DIRECTORY src BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL SHARED_LIBRARY)
      set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN)
      install(TARGETS ${target} LIBRARY DESTINATION lib/sonde/private)
    endif()
  endforeach()
  set_target_properties(sonde PROPERTIES INSTALL_RPATH $ORIGIN/../lib/sonde/private)
endif()

install(SCRIPT cmake/InstallGnuLinks.cmake COMPONENT gnu-links EXCLUDE_FROM_ALL)
