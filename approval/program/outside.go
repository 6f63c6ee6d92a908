package program

import "rein/approval/argv"

const (
	needsNetwork   = "it needs the network"
	needsProcesses = "it works with other processes or ports"
	needsMachine   = "it needs more of the machine than the repository"
)

// outside lists calls to which the seal would give a false answer, or none. The list need not be whole, since a
// rehearsal finds the other walls; but ps would find none, and just report that nothing is running.
var outside = []operation{
	{"curl wget aria2c http https xh ssh scp sftp ftp telnet nc ncat socat ping traceroute dig host nslookup whois mosh " +
		"gh glab aws gcloud gsutil az kubectl vercel netlify wrangler flyctl heroku ngrok", "*", needsNetwork},
	{"rsync", "* *:*", needsNetwork},
	{"git", "push, pull, fetch, clone, ls-remote, remote update, remote show, remote prune, submodule add, submodule update, " +
		"lfs pull, lfs push, lfs fetch, send-email, svn", needsNetwork},
	{"npm pnpm yarn bun", "install, i, ci, add, update, up, upgrade, create, dlx, outdated, audit, view, info, show, search, login, whoami", needsNetwork},
	{"pip pipx pipenv poetry pdm uv conda mamba micromamba",
		"install, download, add, sync, lock, update, upgrade, create, search, index, pip install, pip sync, tool install", needsNetwork},
	{"python py", "-m pip install, -m pip download", needsNetwork},
	{"go", "get, mod download, install * *@*, run * *@*", needsNetwork},
	{"cargo rustup", "install, add, fetch, update, search, toolchain install, target add, component add", needsNetwork},
	{"gem bundle composer dotnet mix pod dart flutter deno nvm pyenv mise asdf",
		"install, update, add, require, restore, deps.get, pub get, pub add", needsNetwork},
	{"apt apt-get dnf yum apk pacman zypper brew snap flatpak", "*", needsNetwork},
	{"terraform tofu helm", "init, plan, apply, destroy, install, upgrade, repo", needsNetwork},

	{"ps pgrep pidof pstree top htop kill pkill killall lsof fuser ss netstat ip ifconfig nvidia-smi " +
		"systemctl journalctl service pm2 supervisorctl tmux screen docker docker-compose podman nerdctl " +
		"psql pg_isready pg_dump mysql mysqldump redis-cli mongosh", "*", needsProcesses},

	{"sudo doas su mount umount df findmnt lsblk dmesg crontab mktemp open xdg-open code xclip xsel wl-copy wl-paste", "*", needsMachine},
	{"git", "config --global, config --system", needsMachine},
}

// NeedsOutside says why a call is known to need more than the repository, or returns "".
func NeedsOutside(name string, args []argv.Word) string {
	if name == "yarn" && len(argv.Operands(args)) == 0 { // which installs
		return needsNetwork
	}
	if found := findOperations(outside, name, args); found != nil {
		return found[0].What
	}
	return ""
}
