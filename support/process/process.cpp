#include "support/process/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <fstream>
#include <mutex>
#include <set>

#include "support/process/host.h"
#include "support/require.h"

namespace conformance {
namespace {

// `root` and every process below it now, but for the trees of `left_out`.
std::vector<pid_t> process_tree(pid_t root, const std::set<pid_t>& left_out = {}) {
  std::vector<pid_t> tree = {root};
  for (size_t i = 0; i < tree.size(); ++i) {
    std::error_code has_ended;
    for (fs::directory_iterator thread(fmt::format("/proc/{}/task", tree[i]), has_ended);
         !has_ended && thread != fs::directory_iterator(); thread.increment(has_ended)) {
      std::ifstream children(thread->path() / "children");
      for (pid_t child = 0; children >> child;) {
        if (!left_out.contains(child)) tree.push_back(child);
      }
    }
  }
  return tree;
}

int64_t resident_bytes_of(pid_t process) {
  int64_t all_pages = 0;
  int64_t resident_pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> all_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

// Orphans come to their nearest subreaper: the worker while it lives, then this process. So
// whatever is below this process, and below none of the children that it wants, is a stray, even
// if it left its session.
class Children {
 public:
  std::mutex mutex;
  std::set<pid_t> wanted;

  Children() {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    // Inherited ones, such as the `tee` of a shell's process substitution.
    for (const pid_t process : process_tree(getpid())) wanted.insert(process);
    wanted.erase(getpid());
  }

  void kill_strays() const {
    // A process stuck in a driver cannot be killed, and must not hang the run.
    constexpr int kMostRounds = 1000;
    for (int round = 0; round < kMostRounds; ++round) {
      const std::vector<pid_t> tree = process_tree(getpid(), wanted);
      if (tree.size() <= 1) return;
      bool all_reaped = true;
      for (size_t i = 1; i < tree.size(); ++i) kill(tree[i], SIGKILL);
      for (size_t i = 1; i < tree.size(); ++i) {
        all_reaped = waitpid(tree[i], nullptr, WNOHANG) > 0 && all_reaped;
      }
      if (!all_reaped) usleep(2000);
    }
  }
};

Children& children() {
  static Children all;
  return all;
}

Strings environment_with(const StringMap& added) {
  Strings entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!added.contains(std::string(text.substr(0, text.find('='))))) entries.emplace_back(text);
  }
  for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointers_to(Strings& words) {
  auto pointers = mapped(words, [](std::string& word) { return word.data(); });
  pointers.push_back(nullptr);
  return pointers;
}

// Between fork and exec only async-signal-safe calls are allowed.
[[noreturn]] void become(char** argv, char** envp, const char* folder, int socket, int descriptor,
                         int output) {
  setsid();  // Ctrl-C is for the runner, which then stops its workers in order
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_DFL);
  // If memory runs out before our own limit is seen, the kernel is to pick the worker.
  const int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
  [[maybe_unused]] ssize_t ignored = write(score, "1000", 4);

  // Out of the way first: either may itself have one of the four numbers.
  socket = fcntl(socket, F_DUPFD_CLOEXEC, 10);
  output = fcntl(output, F_DUPFD_CLOEXEC, 10);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  dup2(socket, descriptor);
  if (*folder == '\0' || chdir(folder) == 0) execve(argv[0], argv, envp);
  constexpr std::string_view kMessage =
      "the program could not be executed; if it is a script, check its #! line\n";
  ignored = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(127);
}

}  // namespace

Process::Process(const Command& command, int descriptor) {
  Strings words = command.argv;
  words[0] = find_program(words[0]);
  require<FileError>(!words[0].empty(),
                     "'{}' was not found or is not executable; correct its path, or run chmod +x",
                     command.argv[0]);
  Strings environment = environment_with(command.env);
  std::vector<char*> argv = pointers_to(words);
  std::vector<char*> envp = pointers_to(environment);

  const std::scoped_lock lock(children().mutex);
  int sockets[2] = {-1, -1};
  int pipe_ends[2] = {-1, -1};
  const bool has_channels = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 &&
                            pipe2(pipe_ends, O_CLOEXEC) == 0;
  pid_ = has_channels ? fork() : -1;
  if (pid_ == 0)
    become(argv.data(), envp.data(), command.folder.c_str(), sockets[1], descriptor, pipe_ends[1]);
  const int cause = errno;
  close(sockets[1]);
  close(pipe_ends[1]);
  socket_ = sockets[0];
  output_ = pipe_ends[0];
  if (pid_ < 0) {
    close(socket_);
    close(output_);
    fail<FileError>("cannot start a process: {}", std::generic_category().message(cause));
  }
  children().wanted.insert(pid_);
  fcntl(socket_, F_SETFL, O_NONBLOCK);
  fcntl(output_, F_SETFL, O_NONBLOCK);
}

Process::~Process() {
  const std::scoped_lock lock(children().mutex);
  kill(-pid_, SIGKILL);
  children().wanted.erase(pid_);
  children().kill_strays();
  close(socket_);
  close(output_);
}

std::optional<int> Process::status() {
  // The child stays a zombie until the destructor, so that its number cannot be reused.
  siginfo_t ended{};
  if (!status_ && waitid(P_PID, pid_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
      ended.si_pid != 0) {
    status_ = ended.si_code == CLD_EXITED ? W_EXITCODE(ended.si_status, 0) : ended.si_status;
  }
  return status_;
}

int64_t Process::resident_bytes() const {
  int64_t total = 0;
  for (const pid_t process : process_tree(pid_)) total += resident_bytes_of(process);
  return total;
}

}  // namespace conformance
