/* Checks a plan over MPI against the contract. Every rank works out the whole reference. */
#ifndef TRIAL_H
#define TRIAL_H

#include "ranks.h"

/* Collective. Runs each direction that the problem allows, on random data. */
void trial_run(const surefft_problem *problem, MPI_Comm communicator, surefft_mpi_plan *plan);

/* Collective. Plans on MPI_COMM_WORLD first. */
void trial_plan_and_run(surefft_problem problem, surefft_mpi_options options);

#endif
