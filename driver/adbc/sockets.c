/*-------------------------------------------------------------------------
 *
 * sockets.c
 *	  Finding a socket that a library has opened and forgotten.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <dirent.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "driver/adbc/sockets.h"

typedef struct Socket
{
	int fd;
	ino_t inode; /* tells it from a later one with the same descriptor */
} Socket;

static size_t
count_members(const SocketSet *set)
{
	return set->members.length / sizeof(Socket);
}

static Socket
member(const SocketSet *set, size_t index)
{
	return ((const Socket *) set->members.data)[index];
}

/* -1 for what is no connected TCP socket */
static int
peer_port(int fd)
{
	struct sockaddr_storage peer = {0};
	socklen_t size = sizeof(peer);

	if (getpeername(fd, (struct sockaddr *) &peer, &size) != 0)
		return -1;
	if (peer.ss_family == AF_INET)
		return ntohs(((struct sockaddr_in *) &peer)->sin_port);
	if (peer.ss_family == AF_INET6)
		return ntohs(((struct sockaddr_in6 *) &peer)->sin6_port);
	return -1;
}

SocketSet
sockets_to_port(int port)
{
	DIR *folder = opendir("/proc/self/fd");
	SocketSet set = {port, {.failed = folder == NULL}};
	const struct dirent *entry;

	if (folder == NULL)
		return set;
	while ((entry = readdir(folder)) != NULL)
	{
		int fd = (int) strtol(entry->d_name, NULL, 10);
		struct stat status;

		if (peer_port(fd) == port && fstat(fd, &status) == 0)
			buffer_append(&set.members, &(Socket){fd, status.st_ino},
						  sizeof(Socket));
	}
	closedir(folder);
	return set;
}

void
socket_set_free(SocketSet *set)
{
	buffer_free(&set->members);
}

static bool
has_socket(const SocketSet *set, ino_t inode)
{
	for (size_t i = 0; i < count_members(set); i++)
	{
		if (member(set, i).inode == inode)
			return true;
	}
	return false;
}

void
shut_down_new_socket(const SocketSet *before)
{
	SocketSet now = sockets_to_port(before->port);
	int count = 0;
	int fd = -1;

	for (size_t i = 0; i < count_members(&now); i++)
	{
		if (!has_socket(before, member(&now, i).inode))
		{
			fd = member(&now, i).fd;
			count++;
		}
	}
	if (count == 1 && !before->members.failed && !now.members.failed)
		shutdown(fd, SHUT_RDWR);
	socket_set_free(&now);
}
