/*-------------------------------------------------------------------------
 *
 * sockets.h
 *	  Finding a socket that a library has opened and forgotten.
 *
 *-------------------------------------------------------------------------
 */
#ifndef FEDERATE_DRIVER_ADBC_SOCKETS_H
#define FEDERATE_DRIVER_ADBC_SOCKETS_H

#include "driver/buffer.h"

/* The sockets of this process that were connected to a port at some moment */
typedef struct SocketSet
{
	int port;
	ByteBuffer members;
} SocketSet;

extern SocketSet sockets_to_port(int port);
extern void socket_set_free(SocketSet *set);

/*
 * Ends the one connection to the port that has been made since, and leaves its
 * descriptor for the library to close.  If there are several, other threads
 * have made some, and none is touched.
 */
extern void shut_down_new_socket(const SocketSet *before);

#endif /* FEDERATE_DRIVER_ADBC_SOCKETS_H */
