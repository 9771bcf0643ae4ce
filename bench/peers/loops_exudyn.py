"""bench/pinned_chain.mech and bench/soft_pendulum.mech in Exudyn, with sparse matrices."""

import math
import time
from typing import Any

import exudyn
from exudyn import itemInterface as item
from serving import Message, receive, serve

G = 9.81
POSITION = exudyn.OutputVariableType.Position


def solve(system: Any, until: float, steps: int) -> float:
    system.Assemble()
    settings = exudyn.SimulationSettings()
    settings.solution.file.write = False
    settings.solution.sensors.writePeriod = until / 10
    settings.linearSolver.solverType = exudyn.LinearSolverType.EigenSparse
    integration = settings.timeIntegration
    integration.endTime, integration.numberOfSteps, integration.verboseMode = until, steps, 0
    integration.generalizedAlpha.spectralRadius = 0.8
    integration.newton.useModifiedNewton = True
    start = time.perf_counter()
    system.SolveDynamic(settings)
    return time.perf_counter() - start


def chain(system: Any, ground: Any, request: Message) -> Message:
    length, tilt, nodes, last = 0.1, math.radians(30), [], ground
    for i in range(1, 1001):
        at = [i * length * math.sin(tilt), -i * length * math.cos(tilt)]
        nodes.append(system.AddNode(item.NodePoint2D(referenceCoordinates=at)))
        system.AddObject(item.MassPoint2D(mass=1, nodeNumber=nodes[-1]))
        marker = system.AddMarker(item.MarkerNodePosition(nodeNumber=nodes[-1]))
        system.AddLoad(item.Force(markerNumber=marker, loadVector=[0, -G, 0]))
        system.AddObject(item.DistanceConstraint(markerNumbers=[last, marker], distance=length))
        last = marker
    seconds = solve(system, 0.5, request["steps"])
    return {"seconds": seconds, "points": [system.GetNodeOutput(node, POSITION)[:2].tolist() for node in nodes]}


def pendulum(system: Any, ground: Any, request: Message) -> Message:
    count = request["elements"]
    nodes = [system.AddNode(item.Point2DS1(referenceCoordinates=[1.2 * i / count, 0, 1, 0])) for i in range(count + 1)]
    for i in range(count):
        cable = item.Cable2D(
            length=1.2 / count,
            massPerLength=9.972,
            bendingStiffness=0.008505,
            axialStiffness=1260,
            nodeNumbers=nodes[i : i + 2],
            useReducedOrderIntegration=2,
        )
        mass = system.AddMarker(item.MarkerBodyMass(bodyNumber=system.AddObject(cable)))
        system.AddLoad(item.Gravity(markerNumber=mass, loadVector=[0, -G, 0]))
    root = system.AddMarker(item.MarkerNodePosition(nodeNumber=nodes[0]))
    system.AddObject(item.RevoluteJoint2D(markerNumbers=[ground, root]))
    tip = system.AddSensor(item.SensorNode(nodeNumber=nodes[-1], storeInternal=True, outputVariableType=POSITION))
    seconds = solve(system, 1, request["steps"])
    return {"seconds": seconds, "points": system.GetSensorStoredData(tip)[:, 1:3].tolist()}


def run(request: Message) -> Message:
    container = exudyn.SystemContainer()
    system = container.AddSystem()
    ground = system.AddMarker(item.MarkerBodyPosition(bodyNumber=system.AddObject(item.ObjectGround())))
    return (chain if request["model"] == "chain" else pendulum)(system, ground, request)


receive()
serve({"version": exudyn.__version__}, run)
